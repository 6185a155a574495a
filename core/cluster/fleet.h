/* A fleet: the nodes whose snapshots were read, in groups that agree. */
#pragma once

#include "core/cluster/state.h"

typedef struct {
    CuPoolId state;
    GPtrArray *nodes; /* names, owned by the pool */
} CuGroup;

typedef enum { CU_RATE_MEMORY, CU_RATE_PRODUCT, CU_RATE_TRANSFER, CU_RATE_KINDS } CuRateKind;

typedef struct {
    const char *key; /* of such rates in a snapshot */
    const char *unit;
    const char *unit_key;
    int outlier_percent; /* how far from the median a healthy node may be */
} CuRateFacts;

extern const CuRateFacts cu_rate_kinds[CU_RATE_KINDS];

typedef struct {
    CuRateKind kind;
    const char *node;
    const char *workload;
    double rate;
    double median; /* of all nodes, for this workload */
} CuRate;

enum { CU_MOST_GARBLED_KEPT = 1000 };

typedef struct {
    CuPool *pool;
    GPtrArray *groups;    /* CuGroup; after cu_fleet_finish, the largest first */
    GHashTable *by_state; /* the same groups, by their state's id */
    GArray *rates;        /* CuRate, for the nodes that measured */
    GArray *outliers;     /* after cu_fleet_finish, those too far from the median */
    GPtrArray *garbled;   /* "FILE:LINE: why", for the first CU_MOST_GARBLED_KEPT */
    guint64 garbled_count;
} CuFleet;

CuFleet *cu_fleet_new(void);
void cu_fleet_free(CuFleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuFleet, cu_fleet_free)

/* NODE is a text of the fleet's pool. */
void cu_fleet_add_node(CuFleet *fleet, const char *node, CuPoolId state);
void cu_fleet_add_garbled(CuFleet *fleet, const char *format, ...) G_GNUC_PRINTF(2, 3);
void cu_fleet_finish(CuFleet *fleet);
/* Whether all nodes agree, at much the same speed, and every line was read. */
bool cu_fleet_is_uniform(const CuFleet *fleet);

/* Where GROUP differs from the largest, as cu_state_compare gives it. */
GArray *cu_group_deviations(const CuFleet *fleet, const CuGroup *group, bool *lacks_more);
json_t *cu_group_json(const CuFleet *fleet, const CuGroup *group);
/* All but the groups, which can be too many to hold as JSON at once. */
json_t *cu_fleet_json(const CuFleet *fleet);
