/* Makes the plan of a switch. */
#pragma once

#include "core/env/steps.h"
#include "core/toolkit/toolkit.h"

/* The plan for an examined toolkit, whose standard root is made in ROOTS (NULL for the user's own).
   With TOOLKIT NULL, the plan that undoes. */
CuEnvPlan *cu_env_plan_for(const CuContext *context, const CuToolkit *toolkit, const char *roots,
                           GError **error);
/* Today's plan for the install at SOURCE. It fails if that is no longer the release that ROOT was made for.
 */
CuEnvPlan *cu_env_plan_again(const CuContext *context, const char *root, const char *source, GError **error);
