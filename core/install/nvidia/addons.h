/* cuDNN and NCCL, which NVIDIA releases apart from the toolkit. */
#pragma once

#include "core/install/source.h"

bool cu_addon_is_known(const char *name);
/* Adds the newest release of such a package that suits the plan and the query's GPU. */
bool cu_addon_add(const CuQuery *query, const char *name, CuInstallPlan *plan, GError **error);
