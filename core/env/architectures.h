/* The variables that tell PyTorch and CMake which GPUs to compile for. */
#pragma once

#include "core/env/steps.h"
#include "core/toolkit/toolkit.h"

/* Adds to PLAN those that neither the context, which has the user's own variables, nor the plan sets.
   What the user should know of the choice goes to the plan's notes. */
void cu_architectures_add(CuEnvPlan *plan, const CuContext *context, const CuToolkit *toolkit);
