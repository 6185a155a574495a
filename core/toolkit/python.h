/* The Python environments that matter in this shell, read from their files. */
#pragma once

#include "core/base/context.h"
#include "core/base/version.h"
#include "core/toolkit/toolkit.h"

/* Where a prefix keeps its packages, as a pattern. */
#define CU_SITE_PATTERN "lib/python3*/*-packages"

typedef struct {
    char *path;
    CuTrust trust;
} CuSite;

/* CuSite for each site-packages folder, the one that `python` or `uv run` would use first. */
GPtrArray *cu_python_sites(const CuContext *context);
/* The first of them that has the top-level PACKAGE, or NULL. */
const CuSite *cu_python_find(const GPtrArray *sites, const char *package);
/* The CUDA release that the torch in SITE was built for. Unknown for a CPU build. */
CuVersion cu_python_torch_cuda(const CuSite *site);
/* What a line of TEXT, which may be NULL, assigns to NAME, without its quotes. Else NULL. */
char *cu_python_assignment(const char *text, const char *name);
