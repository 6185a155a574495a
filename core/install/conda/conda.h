/* What else a conda channel gives, beside the source of toolkits. */
#pragma once

#include "core/install/conda/solve.h"

/* A solver for the query's index and machine. */
CuSolver *cu_conda_solver_new(const CuQuery *query, CuVersion release);
CuPackage *cu_conda_add_package(CuInstallPlan *plan, const CuRecord *record);
