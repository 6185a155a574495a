/* What a toolkit takes from conda-forge that is not CUDA's: a gcc for nvcc, and a Python for cuda-gdb. It all
   goes below CU_HOST_FOLDER, where no other program finds it. */
#pragma once

#include "core/install/conda/index.h"

/* Adds a gcc and a sysroot that suit the plan's release and this machine. The plan may be from any source. */
bool cu_gcc_add(const CuQuery *query, CuInstallPlan *plan, GError **error);
/* If DEBUGGER, which the plan has, is linked to conda's Python, adds that Python and moves it beside it. */
bool cu_debugger_add_python(const CuQuery *query, const CuRecord *debugger, CuInstallPlan *plan,
                            GError **error);
