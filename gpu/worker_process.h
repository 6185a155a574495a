/* The parent's side of a cuenv-gpu process. Nothing here waits for it while it lives. */
#pragma once

#include "core/base/job.h"
#include "core/toolkit/driver.h"
#include "gpu/fault.h"

/* Step a child when its descriptor can be read, and at least this often, so that a hang is noticed. */
enum { CU_CHILD_STEP_MS = 1000 };

typedef struct {
    CuJob *job;      /* NULL when there is none */
    bool resting;    /* it owes no events, so its silence is no hang */
    double patience; /* in seconds, as is the silence */
    double silence;
    gint64 last_step;
} CuChild;

/* Why nothing can run on this driver, as far as files tell, or NULL. */
CuFault *cu_child_driver_fault(const CuDriver *driver);
/* The files of the driver and of NVML, to which a request adds a toolkit's. */
json_t *cu_child_driver_paths(const CuDriver *driver);

/* Starts the job "measure" or "read" with REQUEST, which is consumed. Gives NULL, or why it could not. */
CuFault *cu_child_start(CuChild *child, const CuContext *context, const char *job, json_t *request);
/* Appends the events that wait to the array EVENTS. Gives NULL, or how the child has hung or ended. */
CuFault *cu_child_step(CuChild *child, json_t *events);
/* -1 when there is no child. */
int cu_child_fd(const CuChild *child);
/* Kills it, in the background: the driver takes tenths of a second to let a process go. */
void cu_child_dismiss(CuChild *child);
/* Waits until every dismissed child is gone. Call it before leaving the program. */
void cu_children_wait(void);
