/* NVIDIA's redistrib_*.json manifests. */
#pragma once

#include "core/install/source.h"

/* The versions that PRODUCT, such as cuda or cudnn, has manifests for, the newest first. */
GArray *cu_manifest_list(const CuQuery *query, const char *product, GError **error);
/* Fetches one, and sets URL to where it was found. */
json_t *cu_manifest_load(const CuQuery *query, const char *product, const char *label, char **url,
                         GError **error);
/* URL is only for the error. */
json_t *cu_manifest_parse(const char *text, size_t length, const char *url, GError **error);
/* The entry with the archive of a component that suits the plan's processor and release, or NULL. */
const json_t *cu_manifest_archive(const json_t *manifest, const char *component, const CuInstallPlan *plan);
/* The size of that archive, or 0. */
gint64 cu_manifest_size(const json_t *archive);
/* Adds that archive to PLAN. URL is the manifest's. */
bool cu_manifest_add(const json_t *manifest, const char *url, const char *component, CuInstallPlan *plan,
                     GError **error);
