/* A bench measures toolkits in turn, each in a worker of its own. Both front ends drive it in the same way:
   wait for its descriptor, for at most CU_WORKER_STEP_MS, and step it. */
#pragma once

#include "core/toolkit/machine.h"
#include "gpu/run.h"
#include "gpu/worker_process.h"

typedef struct {
    CuCaseSet case_set;
    guint gpu;
    bool live;      /* go on measuring the first toolkit until the bench is freed */
    bool burns;     /* when live: without rest, and checking the results again and again */
    bool watches;   /* judge the GPU: take NVML's readings under the load, and compare like libraries */
    bool keeps;     /* keep the figures, and compare them with those kept before */
    bool asks_busy; /* whether the GPU is in use; NVML would still show a load of our own just before */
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
    CuWorker worker;
    bool paused;
    GPtrArray *kept;    /* the GPU's CuKept from before this bench, or NULL */
    char *keep_problem; /* why nothing is compared or kept, or NULL */
} CuBench;

/* Starts on one or more examined TOOLKITS. Faults that files show are told before this returns. */
CuBench *cu_bench_start(const CuContext *context, const CuDriver *driver, const GPtrArray *toolkits,
                        const CuBenchRequest *request);
/* Dismisses the worker: see cu_workers_wait. */
void cu_bench_free(CuBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuBench, cu_bench_free)

/* Handles what has happened, without waiting. The worker's descriptor may be another afterwards. */
void cu_bench_step(CuBench *bench);
/* Waits as long as is due, and steps. */
void cu_bench_wait(CuBench *bench);
/* Ends the work and leaves the results. */
void cu_bench_stop(CuBench *bench);
/* For a live bench in progress. Cases that are in both sets carry on undisturbed. */
void cu_bench_set_cases(CuBench *bench, const CuCaseSet *case_set);
void cu_bench_pause(CuBench *bench, bool paused);

/* A skipped case counts only if nothing else was asked for. */
bool cu_bench_has_fault(const CuBench *bench);

/* The active toolkit, else the selected one, else the newest. NULL if there is none. */
const CuToolkit *cu_bench_usual_toolkit(const CuMachine *machine);
