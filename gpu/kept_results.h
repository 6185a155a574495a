/* Kept results: for each case, the best figure of each toolkit, library and driver. A GPU or MIG slice has a
   file of its own, named by its UUID, so that machines which share a home folder do not mix their figures. */
#pragma once

#include "gpu/run.h"

/* The CuKept of one GPU. Empty if there is no file yet. */
GPtrArray *cu_kept_load(const CuContext *context, const char *gpu_uuid, GError **error);
/* Those of every GPU. */
GPtrArray *cu_kept_load_all(const CuContext *context, GError **error);
/* The fastest of KEPT that measured what RESULT does, or NULL. SAME_LIBRARY leaves out other versions of
   the library, whose speed says nothing of the GPU's. */
const CuKept *cu_kept_best(const GPtrArray *kept, const CuRun *run, const CuResult *result,
                           bool same_library);
/* Keeps a figure. A file that cannot be understood is left as it is. */
bool cu_kept_add(const CuContext *context, const CuRun *run, const CuResult *result, GError **error);
