/* A source's releases, set against this machine. */
#pragma once

#include "core/toolkit/machine.h"

typedef struct {
    CuVersion version;
    bool is_offered; /* false for one of cuenv's installs that the source does not list */
    bool can_compile;
    const CuToolkit *installed; /* cuenv's own if there is one, or else any of this release, or NULL */
    CuFitness fitness;
} CuAvailable;

/* CuAvailable, the newest first. LISTING is a task's result, or NULL for cuenv's installs alone. */
GArray *cu_available_list(const CuMachine *machine, const json_t *listing);
/* LISTING with what is known of each release here. */
json_t *cu_available_json(const json_t *listing, const GArray *releases);
