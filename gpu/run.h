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

/* How a case's rate went over the steady turns of a burn-in, in GB/s. */
typedef struct {
    double peak;
    double latest;
    double lasting_drop; /* the deepest below the peak that held for two turns, in percent */
} CuCourse;

/* Why a run's figures do not show how fast the GPU is. */
typedef enum {
    CU_UNDISTURBED,
    CU_DISTURBED_BUSY,     /* another program was at work at the start */
    CU_DISTURBED_SHARED,   /* one was on the GPU at the start, and may have worked at any time */
    CU_DISTURBED_JOINED,   /* one came later */
    CU_DISTURBED_UNSTEADY, /* none was seen, but a figure has a wide spread */
} CuDisturbance;

/* A case is settled once it has a figure or a fault. It never has both, and every figure was verified. */
typedef struct {
    CuCase which;
    CuFinding *fault;
    CuFigure figure;
    CuFigure first; /* the figure before a live load had warmed the GPU */
    guint checks;   /* how often it was verified */
    CuCourse course;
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
    CuDisturbance company; /* what NVML showed of other programs; see cu_run_disturbance */
    CuReading reading;     /* accumulated under the load, if the bench watches */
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

CuDisturbance cu_run_disturbance(const CuRun *run);
/* Words that follow "GPU 0" or "the GPU", such as "was already busy". NULL if it was undisturbed. */
const char *cu_disturbance_text(CuDisturbance disturbance);

bool cu_result_has_figure(const CuResult *result);
/* Whether the GPU or the toolkit has no such thing, as with fp8 on an older GPU. That is no failure. */
bool cu_result_is_skipped(const CuResult *result);
/* Whether its ceiling was measured too low to serve as a bound. */
bool cu_result_bound_is_disturbed(const CuResult *result);
/* In GB/s; 0 if none is known, or if it was disturbed. */
double cu_result_bound(const CuResult *result);
/* Adds its figure to its course, as that of a burn-in's turn. */
void cu_result_note_turn(CuResult *result);
/* How far it fell below its peak in a burn-in, for two turns or at the end, in percent. */
double cu_result_drop(const CuResult *result);
/* In the unit of its workload. */
double cu_result_rate(const CuResult *result);
/* How it stands to the best that was kept. False if there is none, or if a disturbance or a burn-in's heat
 * makes that unfair. */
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
