/* Snapshots: one machine's state on one line of JSON.

   {"cuenv_snapshot": 1, "host": "n1", "gb_per_s": {"fft": 2931}, "tflop_per_s": {"bf16": 790},
    "transfer_gb_per_s": {"to-gpu": 55}, "state": {SECTION: {KEY: TEXT}}}

   The state comes last, so that a reader can tell equal states by their text. */
#pragma once

#include "core/toolkit/machine.h"

#define CU_SNAPSHOT_KEY "cuenv_snapshot"
enum { CU_SNAPSHOT_FORMAT = 1 };

/* The sections of a machine's state. FINDINGS are CuFinding. */
json_t *cu_snapshot_state(const CuMachine *machine, const GPtrArray *findings);
/* Adds one value to a state, unless TEXT is NULL. */
void cu_snapshot_put(const CuContext *context, json_t *state, const char *section, const char *key,
                     const char *text);

/* The line, without its end. RATES holds the objects of rates, or is NULL. Under srun, which cuts its tasks'
   output every 1,024 bytes and mixes the pieces, the line is several objects of exactly that size, each with
   "part" and "parts". */
char *cu_snapshot_line(const CuContext *context, json_t *state, json_t *rates);
