/* Watches every GPU through NVML, in a worker that puts no load on them. Drive it as a bench is driven. */
#pragma once

#include "gpu/reading.h"
#include "gpu/worker_process.h"

/* A process that computes on a GPU, as NVML sees it. In a container its id may be the host's. */
typedef struct {
    int pid;
    char bus[32];
    gint64 bytes; /* negative if not known, as is the load */
    int load;     /* in percent */
} CuGpuUser;

typedef struct {
    CuWorker worker;
    GArray *readings; /* a CuReading for each GPU, in CUDA's order; empty until the first come */
    GArray *users;    /* CuGpuUser; NULL until the first list comes */
    CuFinding *fault; /* why it has ended, or NULL */
} CuMonitor;

CuMonitor *cu_monitor_start(const CuContext *context, const CuDriver *driver);
/* One that only lists the users, once, and is quicker for not starting CUDA. Its GPUs are in NVML's order. */
CuMonitor *cu_monitor_ask_users(const CuContext *context, const CuDriver *driver);
void cu_monitor_free(CuMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuMonitor, cu_monitor_free)

/* Handles what has happened, without waiting. */
void cu_monitor_step(CuMonitor *monitor);
/* Steps until the first users or a fault have come, and then ends the worker. It does not wait for the driver
   to let that go, so the program should end soon after. */
void cu_monitor_wait(CuMonitor *monitor);
/* The latest of one GPU, with all that is not known marked so. */
CuReading cu_monitor_reading(const CuMonitor *monitor, guint gpu);
