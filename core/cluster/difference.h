/* Where the groups of a fleet differ from the largest, and which nodes are slow. */
#pragma once

#include "core/cluster/fleet.h"

/* All borrowed from the two states. A value is NULL where that state lacks it. */
typedef struct {
    const char *section;
    const char *key;
    const char *usual;
    const char *value;
} CuDeviation;

typedef struct {
    const char *node;
    const char *workload;
    double rate;
    double median;
} CuOutlier;

enum { CU_OUTLIER_PERCENT = 10 };

/* CuDeviation for each value of GROUP that is not USUAL's. A toolkit that only one has counts once. */
GArray *cu_group_deviations(const CuGroup *usual, const CuGroup *group);
/* CuOutlier for each rate that is further than CU_OUTLIER_PERCENT from the median of all nodes. */
GArray *cu_fleet_outliers(const CuFleet *fleet);

/* Sorted names with runs of numbers folded, as Slurm writes them: n[1-3,7],login. */
char *cu_nodes_fold(const GPtrArray *nodes);
