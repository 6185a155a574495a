/* The parent's side of a cuenv-gpu process. Nothing here waits for it while it lives. */
#pragma once

#include "core/base/job.h"
#include "core/toolkit/driver.h"
#include "gpu/findings.h"

/* Step a worker when its descriptor can be read, and at least this often, so that a hang is noticed. */
enum { CU_WORKER_STEP_MS = 1000 };

typedef struct {
    CuJob *job;      /* NULL when there is none */
    bool resting;    /* it owes no events, so its silence is no hang */
    double patience; /* in seconds, as is the silence */
    double silence;
    gint64 last_step;
} CuWorker;

/* Why nothing can run on this driver, as far as files tell, or NULL. */
CuFinding *cu_worker_driver_fault(const CuDriver *driver);
/* The files of the driver and of NVML, to which a request adds a toolkit's. */
json_t *cu_worker_driver_paths(const CuDriver *driver);

/* Starts the job "measure" or "read" with REQUEST, which is consumed. Gives NULL, or why it could not. */
CuFinding *cu_worker_start(CuWorker *worker, const CuContext *context, const char *job, json_t *request);
/* Appends the events that wait to the array EVENTS. Gives NULL, or how the worker has hung or ended. */
CuFinding *cu_worker_step(CuWorker *worker, json_t *events);
/* -1 when there is no worker. */
int cu_worker_fd(const CuWorker *worker);
/* Kills it, in the background: the driver takes tenths of a second to let a process go. */
void cu_worker_dismiss(CuWorker *worker);
/* Waits until every dismissed worker is gone. Call it before leaving the program. */
void cu_workers_wait(void);
