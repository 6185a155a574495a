/* Carries out a plan on an environment. shells/switch.sh and shells/undo.sh do the same inside a POSIX shell,
   which is quicker than starting cuenv, and a property test holds the two together.

   _CUENV_NAMES lists the variables of the switch. For each variable X, _CUENV_X_WAS has its earlier value and
   _CUENV_X_NOW the value that it was given. Each is absent where X was unset, and else starts with a mark:
   x, or l for a variable that the shell had not exported. All are exported, so that a child shell can undo.
 */
#pragma once

#include "core/env/plan.h"

/* The PATH that deactivating a Python virtual environment brings back. It has to follow each switch. */
#define CU_SAVED_PATH "_OLD_VIRTUAL_PATH"

/* The context's environment with any earlier switch undone and PLAN applied. */
GStrv cu_env_apply(const CuContext *context, const CuEnvPlan *plan);

/* The user's folders that the switch from the environment BEFORE to AFTER took off the list NAME. */
GPtrArray *cu_env_taken_off(GStrv before, GStrv after, const char *name);

/* The standard root that a switch made current in this environment, or NULL. */
const char *cu_env_current_root(const CuContext *context);
