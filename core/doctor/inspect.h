/* What a binary was built with, needs and would load. It is never run. */
#pragma once

#include "core/base/context.h"
#include "core/base/finding.h"
#include "core/link/fatbin.h"
#include "core/link/loader.h"

typedef struct {
    GPtrArray *trace;   /* CuLoaded: the file, then every library that it would load */
    GPtrArray *process; /* for a Python package's library, TRACE borrows from this: see CuFileInPackage */
    CuLoaded file;      /* and starts with this, the library with nothing that asked for it */
    const CuBinary *binary;
    CuGpuCode *code;
    CuVersion release;          /* that built it; only a major, or unknown, where the file says no more */
    const char *release_source; /* NULL if it is unknown */
    GPtrArray *link_flags;      /* for an object or archive: the libraries that it must be linked with */
    GPtrArray *findings;
} CuInspection;

CuInspection *cu_inspect(const CuContext *context, const char *path, GError **error);
void cu_inspection_free(CuInspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuInspection, cu_inspection_free)

/* All but the findings. */
json_t *cu_inspection_json(const CuInspection *inspection);
/* Whether it is one of CUDA's or the driver's, and then the version in its real name. */
bool cu_loaded_is_cuda(const CuLoaded *loaded);
CuVersion cu_loaded_version(const CuLoaded *loaded);
