/* One group of a conda channel's records. The rest of the channel is never kept in memory. */
#pragma once

#include "core/install/source.h"

/* The strings belong to the index. */
typedef struct {
    const char *name;
    const char *version;
    const char *build;
    const char *url;
    const json_t *fields; /* as the channel has them */
} CuRecord;

/* Reads the query's channel, or the copy that was cached within the hour. GROUP is CU_CONDA_CUDA or
   CU_CONDA_HOST. */
CuCondaIndex *cu_conda_index_load(CuQuery *query, CuCondaGroup group, GError **error);
/* From an object of URLs and their records, which it keeps. */
CuCondaIndex *cu_conda_index_new(json_t *records, CuCondaGroup group);
void cu_conda_index_free(CuCondaIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuCondaIndex, cu_conda_index_free)

/* Whether NAME is in the index's group. A dependency on any other package is left to the machine. */
bool cu_conda_index_covers(const CuCondaIndex *index, const char *name);
/* The CuRecord of one name, the best first. Empty if there is none. */
const GPtrArray *cu_conda_index_find(const CuCondaIndex *index, const char *name);
CuPackage *cu_conda_add_package(CuInstallPlan *plan, const CuRecord *record);
