/* A run: what one toolkit gave on one GPU. It points into no inventory, so it outlives a reload. */
#pragma once

#include "core/toolkit/toolkit.h"
#include "gpu/bound.h"
#include "gpu/figure.h"
#include "gpu/findings.h"
#include "gpu/reading.h"

/* A figure that an earlier run kept. Its texts belong to the record, and any but the case may be NULL. */
typedef struct {
    json_t *record; /* as it is stored */
    CuFigure figure;
    double tflop_per_s; /* 0 but for a matrix product */
    const char *case_name;
    const char *toolkit;
    const char *version;
    const char *driver;
    const char *gpu;
    const char *host;
    const char *date;
} CuKept;

/* A case is settled once it has a figure or a fault. It never has both, and every figure was verified. */
typedef struct {
    CuCase which;
    CuFinding *fault;
    CuFigure figure;
    CuFigure first; /* the figure before a live load had warmed the GPU */
    guint checks;   /* how often it was verified */
    CuFigure ceiling;
    CuBound bound;
    double operations_per_byte;
    char method[64];
    char check[96];
    const CuKept *best; /* of this case on this GPU, or NULL; it belongs to the bench */
} CuResult;

/* A library that the worker really loaded. Its path and the version that it reports may be NULL. */
typedef struct {
    char *name;
    char *path;
    char *version;
} CuLoadedLibrary;

typedef struct {
    char *toolkit; /* its id */
    char *title;
    CuVersion version;
    char *driver; /* its version; NULL if not known */
    guint gpu_index;
    char *gpu; /* NULL until the worker has opened it */
    char *gpu_uuid;
    bool busy;         /* another program was using the GPU */
    CuReading reading; /* accumulated under the load, if the bench watches */
    size_t buffer_bytes;
    json_t *paths;        /* components' names to the files that are to be loaded */
    GPtrArray *libraries; /* CuLoadedLibrary */
    CuFinding *fault;     /* one that cost every case */
    GPtrArray *results;   /* CuResult */
} CuRun;

/* A run of an examined toolkit, with no cases yet. */
CuRun *cu_run_new(const CuToolkit *toolkit, const char *driver_version);
void cu_run_free(CuRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuRun, cu_run_free)

/* Makes its results those of CASE_SET, keeping the ones that it has. */
void cu_run_set_cases(CuRun *run, const CuCaseSet *case_set);
CuResult *cu_run_find(const CuRun *run, const char *case_name);
bool cu_run_is_settled(const CuRun *run);
bool cu_run_has_only_faults(const CuRun *run);
const CuResult *cu_run_result(const CuRun *run, guint index);
/* All NULL for a library that was not loaded. */
CuLoadedLibrary cu_run_library(const CuRun *run, CuComponentId id);
/* The ceiling as it was measured, with a median of 0 if no case needed it. */
CuFigure cu_run_ceiling(const CuRun *run, CuCeiling ceiling);

bool cu_result_has_figure(const CuResult *result);
/* Whether the GPU or the toolkit has no such thing, as with fp8 on an older GPU. That is no failure. */
bool cu_result_is_skipped(const CuResult *result);
/* In GB/s; 0 if none is known. */
double cu_result_bound(const CuResult *result);
/* In the unit of its workload. */
double cu_result_rate(const CuResult *result);
/* How it stands to the best that was kept. False if there is none, or if a busy GPU or a burn-in's heat makes
 * that unfair. */
bool cu_result_change(const CuRun *run, const CuResult *result, CuDifference *change);

/* How a case stands among RUNS of the same cases. */
typedef struct {
    const CuRun *leader; /* the fastest; NULL if none has a figure */
    guint figures;
    bool decided; /* the leader is beyond the noise of every other */
} CuStanding;

CuStanding cu_race_standing(const GPtrArray *runs, guint index);
/* How a run's figure for a case stands to the leader's. Both must have one. */
CuDifference cu_race_gap(const CuRun *run, const CuRun *leader, guint index);
