/* Where a compiler, the linker and the loader look for a file when no flag or run path tells them. */
#pragma once

#include "core/base/context.h"

typedef struct {
    char *path;       /* NULL if nothing was found */
    const char *rule; /* what made the tool look there, such as "LD_LIBRARY_PATH" */
} CuHit;

void cu_hit_clear(CuHit *hit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuHit, cu_hit_clear)

/* The first of FOLDERS that holds the file NAME. */
CuHit cu_search_folders(const GPtrArray *folders, const char *name, const char *rule);
/* The same for the folders in a VARIABLE, which is also the rule and must outlive the hit. */
CuHit cu_search_variable(const CuContext *context, const char *variable, const char *name);

/* What `#include <NAME>` gives a C or C++ compiler. */
CuHit cu_search_header(const CuContext *context, const char *name);
/* What the linker takes for a file NAME such as libcufft.so. */
CuHit cu_search_linker(const CuContext *context, const char *name);
/* What the loader takes for SONAME: from LD_LIBRARY_PATH, then as cu_search_loader_system does. */
CuHit cu_search_loader(const CuContext *context, const char *soname);
/* The loader's last resorts: its cache, then its default folders. */
CuHit cu_search_loader_system(const CuContext *context, const char *soname);
