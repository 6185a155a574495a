/* The programs that use CUDA: what /proc shows of each, joined with what NVML says of the GPUs' users. */
#pragma once

#include "gpu/monitor.h"
#include "gpu/programs/process.h"

typedef struct {
    int gpu;      /* its place in the monitor's readings; negative if it is not among them */
    gint64 bytes; /* negative if not known, as is the load */
    int load;
} CuGpuUse;

typedef struct {
    const CuProcess *process; /* NULL for one that only NVML can see, such as in another container */
    int driver_pid;           /* the id that NVML gives it; 0 if it gives none */
    GArray *uses;             /* CuGpuUse */
    bool mixes_releases;
    bool has_deleted_files;
    bool has_replaced_driver;
} CuProgram;

typedef struct {
    CuInventory *inventory; /* its own, since a program may lead to a toolkit that is not listed */
    GHashTable *processes;  /* every one that has memory, by id */
    GPtrArray *programs;    /* CuProgram, by id; empty from a scan until the join */
    guint scans;
} CuCensus;

CuCensus *cu_census_new(const CuContext *context);
void cu_census_free(CuCensus *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuCensus, cu_census_free)

/* Reads the processes. A later scan reads again mostly those that have changed. */
void cu_census_scan(CuCensus *census);
/* Makes the programs. A monitor without users, or with a fault, leaves their memory and load unknown. */
void cu_census_join(CuCensus *census, const CuDriver *driver, const CuMonitor *monitor);

/* Over all its GPUs; negative if not known. */
gint64 cu_program_bytes(const CuProgram *program);
/* On its busiest GPU; negative if not known. */
int cu_program_load(const CuProgram *program);
