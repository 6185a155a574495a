/* Why a tool takes one file and not another. */
#pragma once

#include <stdbool.h>

/* Where a comment names something, CuSearchRule.name holds it. */
typedef enum {
    CU_BY_NOTHING,
    CU_BY_FULL_PATH,       /* it was asked for by its path */
    CU_BY_FLAG,            /* a flag on the command line, such as "-I" */
    CU_BY_FLAG_VARIABLE,   /* a flag in this variable */
    CU_BY_NVCC,            /* the folders that nvcc adds for its own toolkit */
    CU_BY_VARIABLE,        /* this variable names it, or its folder */
    CU_BY_PATH,            /* the first program of this name on PATH */
    CU_BY_DEFAULT,         /* the tool looks there when nothing tells it otherwise */
    CU_BY_RPATH,           /* the older kind of run path, which outranks LD_LIBRARY_PATH */
    CU_BY_RUNPATH,         /* the newer kind, which does not */
    CU_BY_NEW_RUN_PATH,    /* the run path that a program linked in this shell would record */
    CU_BY_LOADER_CACHE,    /* /etc/ld.so.cache */
    CU_BY_PRELOAD,         /* "LD_PRELOAD" or "ld.so.preload" */
    CU_BY_BESIDE_COMPILER, /* CMake looks beside the C++ compiler */
    CU_BY_CMAKE_CACHE,     /* this entry of CMakeCache.txt */
    CU_BY_WHEELS,          /* NVIDIA's wheels in the Python environment */
    CU_BY_PACKAGE,         /* a Python package loads its own copy first */
    CU_BY_BINDING,         /* `cuenv bind` loads it when the package is imported */
} CuFoundBy;

typedef struct {
    CuFoundBy by;
    const char *name; /* a string that is never freed, or NULL */
} CuSearchRule;

/* Returned by value, so that cu_search_rule_text(rule).text can be an argument. */
typedef struct {
    char text[96];
} CuSearchRuleText;

/* Words that can follow "through", such as "LD_LIBRARY_PATH" or "the first nvcc on PATH". */
CuSearchRuleText cu_search_rule_text(CuSearchRule rule);
/* The environment variable behind a rule, or NULL. */
const char *cu_search_rule_variable(CuSearchRule rule);
