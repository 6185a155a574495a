/* Watches every GPU through NVML, in a worker that puts no load on them. Drive it as a bench is driven. */
#pragma once

#include "gpu/reading.h"
#include "gpu/worker_process.h"

typedef struct {
    CuWorker worker;
    GArray *readings; /* a CuReading for each GPU, in CUDA's order; empty until the first come */
    CuFinding *fault; /* why it has ended, or NULL */
} CuMonitor;

CuMonitor *cu_monitor_start(const CuContext *context, const CuDriver *driver);
void cu_monitor_free(CuMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuMonitor, cu_monitor_free)

/* Handles what has happened, without waiting. */
void cu_monitor_step(CuMonitor *monitor);
/* The latest of one GPU, with all that is not known marked so. */
CuReading cu_monitor_reading(const CuMonitor *monitor, guint gpu);
