/* Kept results: for each case, the best figure of each toolkit, library and driver. A GPU has a file of its
   own, named by its UUID, so that machines which share a home folder do not mix their figures. */
#pragma once

#include "gpu/run.h"

/* The records of one GPU, as an array. It is empty if there is no file yet. */
json_t *cu_kept_load(const CuContext *context, const char *gpu_uuid, GError **error);
/* The records of every GPU. */
json_t *cu_kept_load_all(const CuContext *context, GError **error);
/* The fastest of RECORDS that measured what RESULT does, or NULL. It is borrowed. */
json_t *cu_kept_best(const json_t *records, const CuRun *run, const CuResult *result);
/* Keeps a figure. A file that cannot be understood is left as it is. */
bool cu_kept_add(const CuContext *context, const CuRun *run, const CuResult *result, GError **error);
