/* A bench measures toolkits in turn, each in a worker of its own. Both front ends drive it in the same way:
   wait for its descriptor, for at most CU_CHILD_STEP_MS, and step it. */
#pragma once

#include "gpu/run.h"
#include "gpu/worker_process.h"

typedef struct {
    CuCaseSet selection;
    guint gpu;
    bool live;      /* go on measuring the first toolkit until the bench is freed */
    bool keeps;     /* keep the figures, and compare them with those kept before */
    bool asks_busy; /* unfair straight after a load of our own */
    bool busy;      /* what to assume if it does not ask */
    /* Told whenever a result gets a figure or a fault, and with RESULT NULL when a run gets a fault. May be
     * NULL, and must not free the bench. */
    void (*listener)(const CuRun *run, const CuResult *result, void *data);
    void *data;
} CuBenchRequest;

typedef struct {
    const CuContext *context;
    CuBenchRequest request;
    GPtrArray *runs; /* CuRun, one for each toolkit */
    CuRun *run;      /* the one in progress; NULL when all is over */
    char *begun;     /* the name of the case that the worker is making ready, or NULL */
    CuChild child;
    bool paused;
    json_t *kept;       /* the GPU's records as they were before this bench */
    char *keep_problem; /* why nothing is compared or kept, or NULL */
} CuBench;

/* Starts on one or more examined TOOLKITS. Faults that files show are told before this returns. */
CuBench *cu_bench_start(const CuContext *context, const CuDriver *driver, const GPtrArray *toolkits,
                        const CuBenchRequest *request);
/* Dismisses the worker: see cu_children_wait. */
void cu_bench_free(CuBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuBench, cu_bench_free)

/* Handles what has happened, without waiting. The child's descriptor may be another afterwards. */
void cu_bench_step(CuBench *bench);
/* Waits as long as is due, and steps. */
void cu_bench_wait(CuBench *bench);
/* Ends the work and leaves the results. */
void cu_bench_stop(CuBench *bench);
/* For a live bench in progress. Cases that are in both selections carry on undisturbed. */
void cu_bench_select(CuBench *bench, const CuCaseSet *selection);
void cu_bench_pause(CuBench *bench, bool paused);

bool cu_bench_has_fault(const CuBench *bench);
/* What `cuenv bench --json` prints. */
json_t *cu_bench_json(const CuBench *bench);

/* Runs the three default workloads on an examined toolkit and the first GPU, keeps nothing, and waits until
   the worker is gone. Single results may still be faults. With no figure at all: NULL, the cause and the fix.
 */
CuRun *cu_bench_default(const CuContext *context, const CuToolkit *toolkit, GError **error);
