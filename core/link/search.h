/* Looking for a file in folders, and the loader's search. core/resolve has the compiler's and the linker's.
 */
#pragma once

#include "core/base/context.h"
#include "core/link/search_rule.h"

typedef struct {
    char *path; /* NULL if nothing was found */
    CuSearchRule found_by;
} CuHit;

void cu_hit_clear(CuHit *hit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuHit, cu_hit_clear)

/* The first of FOLDERS that holds the file NAME. */
CuHit cu_search_folders(const GPtrArray *folders, const char *name, CuSearchRule rule);
/* The same for the folders in a VARIABLE, whose name must outlive the hit. */
CuHit cu_search_variable(const CuContext *context, const char *variable, const char *name);

/* Each path at which the loader looks for SONAME in FOLDERS, in its order. */
GPtrArray *cu_loader_candidates(const GPtrArray *folders, const char *soname);
/* What the loader takes for SONAME from FOLDERS. */
CuHit cu_search_loader_folders(const GPtrArray *folders, const char *soname, CuSearchRule rule);
/* The same from LD_LIBRARY_PATH alone. */
CuHit cu_search_library_path(const CuContext *context, const char *soname);
/* The loader's last resorts: its cache, then its default folders. */
CuHit cu_search_loader_system(const CuContext *context, const char *soname);
/* What the loader takes for SONAME when there is no run path. */
CuHit cu_search_loader(const CuContext *context, const char *soname);

/* The folders that a tool searches when nothing tells it otherwise, under the context's root. */
typedef enum {
    CU_DEFAULTS_HEADERS,
    CU_DEFAULTS_GCC_LIBRARIES, /* gcc hands these to the linker */
    CU_DEFAULTS_LD_LIBRARIES,  /* the linker's own */
    CU_DEFAULTS_LOADER,
} CuDefaults;

GPtrArray *cu_default_folders(const CuContext *context, CuDefaults which);
