/* What glibc's loader would map for a program or library, and by which rule. */
#pragma once

#include "core/base/context.h"
#include "core/link/binary.h"
#include "core/link/search_rule.h"

typedef struct CuLoaded CuLoaded;
struct CuLoaded {
    char *name;                /* as it was asked for */
    const CuLoaded *requester; /* NULL for the file itself */
    char *path;                /* NULL if it was not found */
    CuSearchRule found_by;
    CuBinary *binary; /* NULL if it was not found or cannot be loaded */
    char *problem;    /* why it cannot be loaded */
};

/* A CuLoaded for the file at PATH, then for each library in the loader's order. */
GPtrArray *cu_loader_trace(const CuContext *context, const char *path, GError **error);
/* The one that answers to SONAME, or NULL. */
const CuLoaded *cu_loader_find(const GPtrArray *trace, const char *soname);
/* The first that defines a symbol, or NULL. */
const CuLoaded *cu_loader_resolve(const GPtrArray *trace, const char *name, const char *version);
/* The folders of its RUNPATH, or else its RPATH, with $ORIGIN filled in. */
GPtrArray *cu_loaded_run_path(const CuContext *context, const CuLoaded *loaded);
