/* NVIDIA's redistrib_*.json manifests. */
#pragma once

#include "core/install/plan.h"

/* URL is only for the error. */
json_t *cu_manifest_parse(const char *text, size_t length, const char *url, GError **error);
/* The entry with the archive of a component that suits the plan's processor and release, or NULL. */
const json_t *cu_manifest_archive(const json_t *manifest, const char *component, const CuInstallPlan *plan);
/* Adds that archive to PLAN. URL is the manifest's. */
bool cu_manifest_add(const json_t *manifest, const char *url, const char *component, CuInstallPlan *plan,
                     GError **error);
