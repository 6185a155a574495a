/* The steps from which each tool's search order is made. Each gives whether it decided, so that an order
   reads as one chain of ||. */
#pragma once

#include "core/resolve/resolver.h"

typedef struct {
    CuInventory *inventory;
    const CuContext *context;
    const GPtrArray *sites; /* CuSite */
    CuResolved *taken;      /* the result */
} CuToolSearch;

/* Decides for PATH, unless it is NULL. */
bool cu_tool_take(const CuToolSearch *search, const char *path, CuFoundBy by, const char *name);
/* The path in a variable, whether or not it exists. */
bool cu_tool_take_variable(const CuToolSearch *search, const char *variable);
bool cu_tool_take_program(const CuToolSearch *search, const char *name);
/* A system path, if it exists. */
bool cu_tool_take_default(const CuToolSearch *search, const char *usual);

/* The tools, in build_tools.c and frameworks.c. */
bool cu_search_as_shell(const CuToolSearch *search);
bool cu_search_as_cmake(const CuToolSearch *search);
bool cu_search_as_meson(const CuToolSearch *search);
bool cu_search_as_clang(const CuToolSearch *search);
bool cu_search_as_loader(const CuToolSearch *search);
bool cu_search_as_pytorch(const CuToolSearch *search);
bool cu_search_as_cupy(const CuToolSearch *search);
bool cu_search_as_numba(const CuToolSearch *search);
bool cu_search_as_jax(const CuToolSearch *search);
bool cu_search_as_wheels(const CuToolSearch *search);
