#include "core/install/nvidia/addons.h"

#include "core/base/text.h"
#include "core/install/nvidia/manifest.h"
#include "core/install/nvidia/site.h"

#include <string.h>

#define NCCL_FOLDER "redist/nccl/"

enum { HIGHEST_MINOR = 99 };

typedef enum { SEARCH_FAILED, SEARCH_EMPTY, SEARCH_FOUND } Search;

static bool is_wanted(const CuQuery *query, const char *component, CuVersion version) {
    return !cu_version_conflicts(cu_wanted_version(query->named, component), version);
}

/* A product that has a folder of manifests of its own, as cuDNN has. */
static Search add_product(const CuQuery *query, const char *product, const char *name, CuInstallPlan *plan,
                          GError **error) {
    g_autoptr(GArray) labels = cu_manifest_list(query, product, error);
    for (guint i = 0; labels && i < labels->len; i++) {
        const CuVersion label = g_array_index(labels, CuVersion, i);
        if (!is_wanted(query, product, label) ||
            (query->gpu && cu_package_oldest_gpu(name, label) > query->gpu))
            continue;
        g_autofree char *url = NULL;
        g_autoptr(json_t) manifest =
            cu_manifest_load(query, product, cu_version_text(label).text, &url, error);
        if (!manifest)
            return SEARCH_FAILED;
        /* Of the others, an archive that is not made for one CUDA hides its libraries in lib/11 or lib/12. */
        const bool is_usable =
            g_str_equal(product, "cudnn") || json_object_get(json_object_get(manifest, name), "cuda_variant");
        if (is_usable && cu_manifest_archive(manifest, name, plan))
            return cu_manifest_add(manifest, url, name, plan, error) ? SEARCH_FOUND : SEARCH_FAILED;
    }
    return labels ? SEARCH_EMPTY : SEARCH_FAILED;
}

/* A mirror need not have everything. Any other failure must not lead to an archive without a hash. */
static Search forgive_missing(GError **error) {
    if (!g_error_matches(*error, CU_NET_ERROR, CU_NET_MISSING))
        return SEARCH_FAILED;
    g_clear_error(error);
    return SEARCH_EMPTY;
}

/* The manifests of one NCCL release for each CUDA all name the same archive, and the server has only one of
   the builds there. Its size tells which. */
static Search add_served_nccl(const CuQuery *query, const char *label, CuInstallPlan *plan, GError **error) {
    g_autofree char *url = NULL;
    g_autoptr(json_t) manifest = cu_manifest_load(query, "nccl", label, &url, error);
    if (manifest && !cu_manifest_archive(manifest, "nccl", plan))
        return SEARCH_EMPTY;
    if (!manifest || !cu_manifest_add(manifest, url, "nccl", plan, error))
        return SEARCH_FAILED;
    const guint last = plan->packages->len - 1;
    const CuPackage *package = plan->packages->pdata[last];
    const gint64 size = cu_net_size(query->net, package->url, error);
    if (size == package->size)
        return SEARCH_FOUND;
    g_ptr_array_remove_index(plan->packages, last);
    return size < 0 ? forgive_missing(error) : SEARCH_EMPTY;
}

/* Here and below, a build for a later CUDA than the plan's is passed over, since it needs a later driver. */
static Search add_hashed_nccl(const CuQuery *query, CuInstallPlan *plan, GError **error) {
    g_autoptr(GString) listing = cu_site_list(query, "nccl/redist/", NULL, error);
    if (!listing)
        return forgive_missing(error);
    g_autoptr(GArray) versions = cu_site_versions(listing->str, "redistrib_", "-cuda");
    for (guint i = 0; i < versions->len; i++) {
        if (!is_wanted(query, "nccl", g_array_index(versions, CuVersion, i)))
            continue;
        const CuVersionText version = cu_version_text(g_array_index(versions, CuVersion, i));
        for (int minor = (int)MIN(plan->release.part[1], HIGHEST_MINOR); minor >= 0; minor--) {
            g_autofree char *label =
                g_strdup_printf("%s-cuda%u.%d", version.text, plan->release.part[0], minor);
            g_autofree char *file = g_strconcat(label, ".json", NULL);
            const Search result =
                strstr(listing->str, file) ? add_served_nccl(query, label, plan, error) : SEARCH_EMPTY;
            if (result != SEARCH_EMPTY)
                return result;
        }
    }
    return SEARCH_EMPTY;
}

/* The archives are nccl_2.30.7-1+cuda12.9_x86_64.txz, and from 2.31 on
   nccl-nccl-stable-cuda-12-linux-x86_64-2.31.2-cuda12.9.tar.gz. */
static char *find_nccl_file(const char *listing, const CuInstallPlan *plan) {
    const CuCpu *cpu = &cu_cpus[plan->cpu];
    for (int minor = (int)MIN(plan->release.part[1], HIGHEST_MINOR); cpu->machine && minor >= 0; minor--) {
        g_autofree char *cuda = g_strdup_printf("cuda%u\\.%d", plan->release.part[0], minor);
        g_autofree char *pattern = g_strdup_printf(
            "nccl_[0-9.]+-[0-9]+(\\+|%%2B)%s_%s\\.txz|nccl-[a-z0-9-]+-%s-[0-9.]+-%s\\.tar\\.gz", cuda,
            cpu->machine, cpu->redist, cuda);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, listing, 0, &match))
            return g_match_info_fetch(match, 0);
    }
    return NULL;
}

static Search add_unhashed_nccl(const CuQuery *query, CuInstallPlan *plan, GError **error) {
    g_autoptr(GArray) versions = cu_site_list_versions(query, NCCL_FOLDER, "v", "/", error);
    for (guint i = 0; versions && i < versions->len; i++) {
        if (!is_wanted(query, "nccl", g_array_index(versions, CuVersion, i)))
            continue;
        const CuVersionText version = cu_version_text(g_array_index(versions, CuVersion, i));
        g_autofree char *path = g_strdup_printf(NCCL_FOLDER "v%s/", version.text);
        g_autofree char *folder = NULL;
        g_autoptr(GString) listing = cu_site_list(query, path, &folder, error);
        if (!listing)
            return SEARCH_FAILED;
        g_autofree char *file = find_nccl_file(listing->str, plan);
        if (!file)
            continue;
        g_autofree char *url = g_strconcat(folder, file, NULL);
        CuPackage *package = cu_install_plan_add(plan, CU_SOURCE_NVIDIA, "nccl", version.text, url);
        package->size = cu_net_size(query->net, url, error);
        cu_strings_add(plan->notes,
                       "NVIDIA publishes no hash for this build of NCCL, so only its size is "
                       "checked. The hash of what arrives goes into the record and into lock files");
        return package->size < 0 ? SEARCH_FAILED : SEARCH_FOUND;
    }
    return versions ? SEARCH_EMPTY : SEARCH_FAILED;
}

const CuOffer *cu_addon_of_package(const char *name) {
    for (const CuOffer *offer = cu_offers; offer->name; offer++) {
        g_autofree char *package =
            offer->fit == CU_FIT_MAJOR ? cu_offer_main_package(offer, CU_SOURCE_NVIDIA, 0) : NULL;
        if (g_strcmp0(package, name) == 0)
            return offer;
    }
    return NULL;
}

static Search search(const CuQuery *query, const CuOffer *offer, const char *name, CuInstallPlan *plan,
                     GError **error) {
    if (!g_str_equal(name, "nccl"))
        return add_product(query, offer->name, name, plan, error);
    const Search hashed = add_hashed_nccl(query, plan, error);
    return hashed == SEARCH_EMPTY ? add_unhashed_nccl(query, plan, error) : hashed;
}

bool cu_addon_add(const CuQuery *query, const CuOffer *offer, CuInstallPlan *plan, GError **error) {
    g_autofree char *name = cu_offer_main_package(offer, CU_SOURCE_NVIDIA, plan->cpu);
    const Search result = search(query, offer, name, plan, error);
    if (result == SEARCH_EMPTY)
        cu_source_refuse(query, plan, offer->name, name, error);
    return result == SEARCH_FOUND;
}
