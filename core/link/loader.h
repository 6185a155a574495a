/* What glibc's loader would map for a program or library, and by which rule. */
#pragma once

#include "core/base/context.h"
#include "core/link/binary.h"
#include "core/link/search.h"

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
/* A trace of the program at PATH, to which cu_loader_open adds. PATH need not be a readable program. */
GPtrArray *cu_loader_start(const CuContext *context, const char *path);
/* A trace that starts with the libraries of TRACE, and grows apart from it. */
GPtrArray *cu_loader_fork(const GPtrArray *trace);

/* What a program's own code does to find libraries. Both functions give an empty hit to leave it to others.
 */
typedef struct {
    CuHit (*before_loader)(const char *soname, void *data);
    CuHit (*after_loader)(const char *soname, void *data);
    void *data;
} CuPreloader;

/* Adds what CALLER's dlopen of NAME, a soname or a path, would load, and gives the entry for NAME itself. */
const CuLoaded *cu_loader_open(const CuContext *context, GPtrArray *trace, const CuLoaded *caller,
                               const char *name, const CuPreloader *preloader);

/* The one that answers to SONAME, or NULL. */
const CuLoaded *cu_loader_find(const GPtrArray *trace, const char *soname);
/* The first that defines a symbol, or NULL. */
const CuLoaded *cu_loader_resolve(const GPtrArray *trace, const char *name, const char *version);
/* The folders of its RUNPATH, or else its RPATH, with $ORIGIN filled in. */
GPtrArray *cu_loaded_run_path(const CuContext *context, const CuLoaded *loaded);
