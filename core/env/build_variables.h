/* The steps of a switch that point compilers, linkers and build tools at the standard root. */
#pragma once

#include "core/env/steps.h"
#include "core/toolkit/toolkit.h"

/* Adds them to a PLAN that has its root already. */
void cu_build_variables_add(CuEnvPlan *plan, const CuContext *context, const CuToolkit *toolkit);
