/* NVIDIA's redistributable archives as a source. */
#include "core/install/nvidia/redist.h"

#include "core/base/text.h"
#include "core/install/nvidia/manifest.h"
#include "core/install/nvidia/site.h"

#define NCCL_FOLDER "redist/nccl/"

typedef struct {
    const json_t *manifest;
    const CuInstallPlan *plan;
} Offered;

static GArray *list_labels(const CuQuery *query, const char *product, GError **error) {
    g_autofree char *path = g_strconcat(product, "/redist/", NULL);
    return cu_site_list(query, path, "redistrib_", ".json", error);
}

static json_t *load_manifest(const CuQuery *query, const char *product, CuVersion label, char **url,
                             GError **error) {
    g_autofree char *path =
        g_strdup_printf("%s/redist/redistrib_%s.json", product, cu_version_text(label).text);
    g_autoptr(GString) text = cu_site_get(query, path, url, error);
    return text ? cu_manifest_parse(text->str, text->len, *url, error) : NULL;
}

static bool refuse_extra(const CuQuery *query, const char *name, const CuInstallPlan *plan, GError **error) {
    return cu_fail(error, "%s has no %s for CUDA %s on %s", query->origin, name,
                   cu_version_text(plan->release).text, cu_cpu_names[plan->cpu]);
}

static bool add_cudnn(const CuQuery *query, CuInstallPlan *plan, GError **error) {
    g_autoptr(GArray) labels = list_labels(query, "cudnn", error);
    for (guint i = 0; labels && i < labels->len; i++) {
        g_autofree char *url = NULL;
        g_autoptr(json_t) manifest =
            load_manifest(query, "cudnn", g_array_index(labels, CuVersion, i), &url, error);
        if (!manifest)
            return false;
        if (cu_manifest_archive(manifest, "cudnn", plan))
            return cu_manifest_add(manifest, url, "cudnn", plan, error);
    }
    return labels && refuse_extra(query, "cudnn", plan, error);
}

/* The file in one NCCL release's listing that was built for the newest CUDA of this major that is no newer
   than the plan's. A later build would need a later driver. */
static char *find_nccl_file(const char *listing, const CuInstallPlan *plan) {
    for (int minor = (int)MIN(plan->release.part[1], 99); minor >= 0; minor--) {
        g_autofree char *pattern = g_strdup_printf("nccl_[0-9.]+-[0-9]+(\\+|%%2B)cuda%u\\.%d_%s\\.txz",
                                                   plan->release.part[0], minor, cu_cpu(plan->cpu)->nccl);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, listing, 0, &match))
            return g_match_info_fetch(match, 0);
    }
    return NULL;
}

static bool add_nccl_file(const CuQuery *query, CuVersion version, const char *url, CuInstallPlan *plan,
                          GError **error) {
    CuPackage *package =
        cu_install_plan_add(plan, CU_SOURCE_NVIDIA, "nccl", cu_version_text(version).text, url);
    package->size = cu_net_size(query->net, url, error);
    cu_strings_add(plan->notes, "NVIDIA publishes no hash for NCCL, so only its size is checked; the hash of "
                                "what arrives goes into the record and into lock files");
    return package->size >= 0;
}

static bool add_nccl(const CuQuery *query, CuInstallPlan *plan, GError **error) {
    g_autoptr(GArray) versions = cu_site_list(query, NCCL_FOLDER, "v", "/", error);
    for (guint i = 0; versions && i < versions->len; i++) {
        const CuVersion version = g_array_index(versions, CuVersion, i);
        g_autofree char *path = g_strdup_printf(NCCL_FOLDER "v%s/", cu_version_text(version).text);
        g_autofree char *folder = NULL;
        g_autoptr(GString) listing = cu_site_get(query, path, &folder, error);
        if (!listing)
            return false;
        g_autofree char *file = find_nccl_file(listing->str, plan);
        g_autofree char *url = g_strconcat(folder, file, NULL);
        if (file)
            return add_nccl_file(query, version, url, plan, error);
    }
    return versions && refuse_extra(query, "nccl", plan, error);
}

bool cu_redist_is_extra(const char *name) {
    return g_str_equal(name, "cudnn") || g_str_equal(name, "nccl");
}

bool cu_redist_add_extra(const CuQuery *query, const char *name, CuInstallPlan *plan, GError **error) {
    return g_str_equal(name, "cudnn") ? add_cudnn(query, plan, error) : add_nccl(query, plan, error);
}

/* A whole version is not looked up in the listing, which a mirror need not serve. */
static bool list(CuQuery *query, CuVersion wanted, GArray *releases, GError **error) {
    g_autoptr(GArray) labels = wanted.count > 2 ? NULL : list_labels(query, "cuda", error);
    if (wanted.count > 2)
        g_array_append_vals(releases, &(CuRelease){wanted, true}, 1);
    for (guint i = 0; labels && i < labels->len; i++)
        g_array_append_vals(releases, &(CuRelease){g_array_index(labels, CuVersion, i), true}, 1);
    return releases->len > 0;
}

static bool is_offered(const char *name, void *data) {
    const Offered *offered = data;
    return cu_redist_is_extra(name) || cu_manifest_archive(offered->manifest, name, offered->plan);
}

static bool fill_plan(CuQuery *query, CuInstallPlan *plan, GError **error) {
    g_autofree char *url = NULL;
    g_autoptr(json_t) manifest = load_manifest(query, "cuda", plan->release, &url, error);
    if (!manifest && g_error_matches(*error, CU_NET_ERROR, CU_NET_MISSING))
        g_prefix_error(error, "there is no CUDA release %s here: ", cu_version_text(plan->release).text);
    g_autoptr(GPtrArray) names =
        manifest ? cu_source_choose(query, plan, is_offered, &(Offered){manifest, plan}, error) : NULL;
    if (!names)
        return false;
    CU_EACH (const char *, name, names)
        if (!(cu_redist_is_extra(name) ? cu_redist_add_extra(query, name, plan, error)
                                       : cu_manifest_add(manifest, url, name, plan, error)))
            return false;
    return true;
}

const CuSource cu_source_nvidia = {cu_site_locate, list, fill_plan};
