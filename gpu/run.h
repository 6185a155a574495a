/* A run: what one toolkit gave on one GPU. It points into no inventory, so it outlives a reload. */
#pragma once

#include "core/toolkit/toolkit.h"
#include "gpu/fault.h"
#include "gpu/figure.h"
#include "gpu/workload.h"

/* A case is settled once it has a figure or a fault. It never has both, and every figure was verified. */
typedef struct {
    CuCase which;
    CuFigure figure;
    CuFigure ceiling;
    CuFault *fault;
    json_t *facts; /* with a figure: the worker's bytes, operations, method and check */
    json_t *best;  /* the best record that earlier runs kept of this case on this GPU, or NULL */
} CuResult;

typedef struct {
    char *toolkit; /* its id */
    char *title;
    CuVersion version;
    char *driver; /* its version; NULL if not known */
    char *gpu;    /* NULL until the worker has opened it */
    char *gpu_uuid;
    bool busy; /* another program was using the GPU */
    size_t buffer_bytes;
    json_t *paths;      /* components' names to the files that are to be loaded */
    json_t *libraries;  /* [{name, path, version}] of what really was */
    CuFault *fault;     /* one that cost every case */
    GPtrArray *results; /* CuResult */
} CuRun;

/* A run of an examined toolkit, with no cases yet. */
CuRun *cu_run_new(const CuToolkit *toolkit, const char *driver_version);
void cu_run_free(CuRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuRun, cu_run_free)

/* Makes its results those of SELECTION, keeping the ones that it has. */
void cu_run_select(CuRun *run, const CuCaseSet *selection);
CuResult *cu_run_find(const CuRun *run, const char *case_name);
bool cu_run_is_settled(const CuRun *run);
/* The entry of a library that was loaded, or NULL. */
const json_t *cu_run_library(const CuRun *run, CuComponentId id);
/* The toolkit, the GPU, the ceilings and the libraries, without the results. */
json_t *cu_run_json(const CuRun *run);
/* The ceiling as it was measured, with a median of 0 if no case needed it. */
CuFigure cu_run_ceiling(const CuRun *run, CuCeiling ceiling);

bool cu_result_has_figure(const CuResult *result);
double cu_result_percent_of_ceiling(const CuResult *result);
/* In the unit of its workload. */
double cu_result_rate(const CuResult *result);
/* How it stands to the best that was kept. False if there is none, or if a busy GPU makes that unfair. */
bool cu_result_change(const CuRun *run, const CuResult *result, CuDifference *change);
json_t *cu_result_json(const CuRun *run, const CuResult *result);

/* How a case stands among RUNS of the same selection. */
typedef struct {
    const CuRun *leader; /* the fastest; NULL if none has a figure */
    guint figures;
    bool decided; /* the leader is beyond the noise of every other */
} CuStanding;

CuStanding cu_race_standing(const GPtrArray *runs, guint index);
json_t *cu_race_json(const GPtrArray *runs);
