#include "core/install/nvidia/manifest.h"

#include "core/base/url.h"
#include "core/install/nvidia/site.h"

#include <string.h>

json_t *cu_manifest_parse(const char *text, size_t length, const char *url, GError **error) {
    const size_t mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t problem;
    json_t *manifest = json_loadb(text + mark, length - mark, 0, &problem);
    if (manifest)
        return manifest;
    if (cu_net_is_page(text, length))
        cu_error_set(error, "cannot read the manifest %s: " CU_NET_PAGE_CAUSE, url);
    else
        cu_error_set(error, "cannot read the manifest %s: it is truncated, or is not JSON (line %d: %s)", url,
                     problem.line, problem.text);
    return NULL;
}

GArray *cu_manifest_list(const CuQuery *query, const char *product, GError **error) {
    g_autofree char *path = g_strconcat(product, "/redist/", NULL);
    return cu_site_list_versions(query, path, "redistrib_", ".json", error);
}

json_t *cu_manifest_load(const CuQuery *query, const char *product, const char *label, char **url,
                         GError **error) {
    g_autofree char *path = g_strdup_printf("%s/redist/redistrib_%s.json", product, label);
    g_autoptr(GString) text = cu_site_get(query, path, url, error);
    return text ? cu_manifest_parse(text->str, text->len, *url, error) : NULL;
}

const json_t *cu_manifest_archive(const json_t *manifest, const char *component, const CuInstallPlan *plan) {
    const json_t *platforms = json_object_get(manifest, component);
    const json_t *entry = json_object_get(platforms, cu_cpus[plan->cpu].redist);
    if (!entry)
        entry = json_object_get(platforms, "linux-all");
    if (json_object_get(entry, "relative_path"))
        return entry;
    for (guint parts = 2; parts > 0; parts--) {
        g_autofree char *variant =
            g_strconcat("cuda", cu_version_text(cu_version_cut(plan->release, parts)).text, NULL);
        if (json_object_get(entry, variant))
            return json_object_get(entry, variant);
    }
    return NULL;
}

gint64 cu_manifest_size(const json_t *archive) {
    const json_t *size = json_object_get(archive, "size");
    return json_is_string(size) ? g_ascii_strtoll(json_string_value(size), NULL, 10)
                                : json_integer_value(size);
}

bool cu_manifest_add(const json_t *manifest, const char *url, const char *component, CuInstallPlan *plan,
                     GError **error) {
    const json_t *about = json_object_get(manifest, component);
    const json_t *archive = cu_manifest_archive(manifest, component, plan);
    const char *path = cu_json_get_text(archive, "relative_path");
    const char *version = cu_json_get_text(about, "version");
    const char *sha256 = cu_json_get_text(archive, "sha256");
    const json_t *size = json_object_get(archive, "size");
    g_autofree char *address = path && !strchr(path, ':') ? cu_url_resolve(url, path) : NULL;
    if (!address || !version || !sha256 || !size)
        return cu_fail(error, "the manifest %s lacks the path, version, hash or size of %s", url, component);
    CuPackage *package = cu_install_plan_add(plan, CU_SOURCE_NVIDIA, component, version, address);
    package->size = cu_manifest_size(archive);
    package->sha256 = g_strdup(sha256);
    package->license = g_strdup(cu_json_get_text(about, "license"));
    return true;
}
