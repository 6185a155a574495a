/* Carrying out fixes on the terminal, for `fix`, `explain --fix` and `run`. */
#pragma once

#include "core/workflow/fix.h"
#include "tui/cli/command.h"

// clang-format off
#define CU_OPTIONS_FIX \
    {"dry-run", NULL, "show the plan, and stop"}, \
    {"yes", NULL, "carry out the plan without asking, and accept NVIDIA's licence for what it installs"}
// clang-format on

/* Shows a new plan on STREAM, asks unless there is --yes, carries it out with its progress, and shows how it
   went. With --dry-run, or nothing for cuenv to do, it only shows the plan. With --json it shows on standard
   error. False if the user declined or a step failed. */
bool cu_fix_on_terminal(const CuCall *call, CuFixPlan *plan, FILE *stream, GError **error);
