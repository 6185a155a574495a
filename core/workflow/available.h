/* A source's releases, set against this machine. */
#pragma once

#include "core/install/task.h"
#include "core/toolkit/machine.h"

typedef struct {
    CuVersion version;
    bool is_offered; /* false for one of cuenv's installs that the source does not list */
    bool can_compile;
    const CuToolkit *installed; /* cuenv's own if there is one, or else any of this release, or NULL */
    CuFitness fitness;
} CuAvailable;

typedef struct {
    CuSourceId source;
    CuCpuId cpu;
    char *origin;
    GArray *releases; /* CuAvailable, with only what the source knows */
} CuListing;

CuTask *cu_listing_start(const CuContext *context, CuRequest request);
/* Waits for the task. */
CuListing *cu_listing_finish(CuTask *task, GError **error);
void cu_listing_free(CuListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuListing, cu_listing_free)

/* CuAvailable, the newest first. LISTING is NULL for cuenv's installs alone. */
GArray *cu_available_list(const CuMachine *machine, const CuListing *listing);
