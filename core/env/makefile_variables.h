/* The names under which makefiles keep the toolkit's folder. No tool reads them, so only one command gets
   them, and not a whole shell. */
#pragma once

#include "core/base/context.h"
#include "core/env/steps.h"

/* Adds them to PLAN, for COMMAND, which ends with NULL. The context has the user's own variables. */
void cu_makefile_variables_add(CuEnvPlan *plan, const CuContext *context, const char *const *command);

bool cu_program_is_make(const char *program);
