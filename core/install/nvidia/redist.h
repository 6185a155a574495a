/* What the .run source shares with the source of NVIDIA's archives. */
#pragma once

#include "core/install/source.h"

/* Whether a package is released apart from the toolkit, as cuDNN and NCCL are. */
bool cu_redist_is_extra(const char *name);
/* Adds the newest release of such a package that suits the plan. */
bool cu_redist_add_extra(const CuQuery *query, const char *name, CuInstallPlan *plan, GError **error);
