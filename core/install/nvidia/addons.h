/* Libraries that NVIDIA releases apart from the toolkit, such as cuDNN and NCCL. */
#pragma once

#include "core/install/source.h"

/* The library whose package has this name in NVIDIA's manifests, or NULL. */
const CuOffer *cu_addon_of_package(const char *name);
/* Adds its newest build that suits the plan's release and the query. */
bool cu_addon_add(const CuQuery *query, const CuOffer *offer, CuInstallPlan *plan, GError **error);
