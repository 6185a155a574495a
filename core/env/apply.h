/* Carries out a plan on an environment. shells/runtime.sh does the same inside a POSIX shell, where no
   process may start, and a property test holds the two together.

   For each variable X that a switch changed, _CUENV_X_WAS has its earlier value and _CUENV_X_NOW the value
   that it was given, each after a one-letter mark, and each absent where X was unset. They are exported, so
   that a child shell can undo too. */
#pragma once

#include "core/env/plan.h"

/* The context's environment with any earlier switch undone and PLAN applied. */
GStrv cu_env_apply(const CuContext *context, const CuEnvPlan *plan);

/* The standard root that a switch made current in this environment, or NULL. */
const char *cu_env_current_root(const CuContext *context);
