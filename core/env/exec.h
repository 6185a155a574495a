/* The environment for one command under a toolkit. */
#pragma once

#include "core/env/plan.h"

/* As cu_env_apply, for the command whose first word is PROGRAM. Under library_path = "auto", PLAN first gains
   the step for LD_LIBRARY_PATH if that program is an ELF file that needs libraries of the toolkit and has no
   run path to them. A shell or Python needs none, so their children's wheels are safe. */
GStrv cu_env_for_command(const CuContext *context, CuEnvPlan *plan, const char *program);
