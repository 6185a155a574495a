/* The unpacked packages that conda, mamba and micromamba keep. */
#pragma once

#include "core/install/plan.h"
#include "core/install/unpack/contents.h"

/* The folders that may hold some. */
GPtrArray *cu_conda_cache_folders(const CuContext *context);
/* The one that was unpacked from the package's very archive, or NULL. */
char *cu_conda_cache_find(const GPtrArray *folders, const CuPackage *package);
/* The files in the package's donor, or NULL. PATHS is set to the text of its info/paths.json. */
CuContents *cu_conda_cache_list(const CuInstallPlan *plan, const CuPackage *package, char **paths);
