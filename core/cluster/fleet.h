/* Reads snapshots, as saved or as srun and pdsh print them, and groups the nodes that agree. */
#pragma once

#include "core/base/json.h"

#include <stdio.h>

typedef struct {
    json_t *state;
    GPtrArray *nodes; /* names */
} CuGroup;

typedef struct {
    char *node;
    json_t *rates;
} CuNodeRates;

typedef struct {
    GPtrArray *groups;     /* CuGroup; after cu_fleet_finish, the largest first */
    GPtrArray *rates;      /* CuNodeRates, for the nodes that measured */
    GPtrArray *garbled;    /* "FILE:LINE: why" */
    GHashTable *states;    /* each state's text, to its value */
    GHashTable *by_pieces; /* the states that a node's parts had, to its group */
    GHashTable *by_state;  /* a whole state, to its group */
    GHashTable *pending;   /* nodes with parts still to come */
} CuFleet;

CuFleet *cu_fleet_new(void);
void cu_fleet_free(CuFleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuFleet, cu_fleet_free)

/* Reads to the end of STREAM. A garbled line is noted and the others still count. With FILE_NAMED, nodes are
   called after SOURCE as well, since two saved snapshots may be of one host. */
void cu_fleet_read(CuFleet *fleet, FILE *stream, const char *source, bool file_named);
void cu_fleet_finish(CuFleet *fleet);
