#include "core/install/nvidia/site.h"

#include "core/base/text.h"

#include <string.h>

#define NVIDIA_SITE "https://developer.download.nvidia.com/compute"
#define CUDA_REDIST "cuda/redist"

bool cu_site_locate(CuQuery *query, const char *recorded, GError **error) {
    const CuRequest *request = query->request;
    const char *mirror = request->mirror ? request->mirror : request->set_mirror;
    g_autofree char *address = cu_source_address(query, mirror ? mirror : NVIDIA_SITE, error);
    if (!address)
        return false;
    char *redist = g_strrstr(address, "/" CUDA_REDIST);
    if (redist && strlen(redist) <= strlen("/" CUDA_REDIST "/"))
        *redist = '\0';
    g_autofree char *shown = cu_net_add_login(query->net, address);
    query->origin = g_strdup(recorded && !request->mirror ? recorded : shown);
    return true;
}

/* People mirror the compute/ folder, the whole site, or the toolkit's archives alone. */
static GPtrArray *places(const CuQuery *query, const char *path) {
    GPtrArray *urls = cu_strings_new();
    cu_strings_add(urls, "%s/%s", query->origin, path);
    if (g_str_has_suffix(query->origin, "/compute"))
        return urls;
    cu_strings_add(urls, "%s/compute/%s", query->origin, path);
    if (g_str_has_prefix(path, CUDA_REDIST "/"))
        cu_strings_add(urls, "%s%s", query->origin, path + strlen(CUDA_REDIST));
    return urls;
}

GString *cu_site_get(const CuQuery *query, const char *path, char **url, GError **error) {
    g_autoptr(GPtrArray) urls = places(query, path);
    g_autoptr(GError) cause = NULL;
    CU_EACH (const char *, place, urls) {
        g_autoptr(GError) failure = NULL;
        GString *body = cu_net_get(query->net, place, &failure);
        if (body) {
            if (url)
                *url = g_strdup(place);
            return body;
        }
        if (!g_error_matches(failure, CU_NET_ERROR, CU_NET_MISSING)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        if (!cause)
            cause = g_steal_pointer(&failure);
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

static void insert_version(GArray *versions, CuVersion version) {
    guint at = 0;
    while (at < versions->len && cu_version_compare(g_array_index(versions, CuVersion, at), version) > 0)
        at++;
    if (at == versions->len || cu_version_compare(g_array_index(versions, CuVersion, at), version) != 0)
        g_array_insert_val(versions, at, version);
}

GArray *cu_site_versions(const char *listing, const char *prefix, const char *suffix) {
    enum { MOST_VERSIONS = 2000 };
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(CuVersion));
    for (const char *at = listing; versions->len < MOST_VERSIONS && (at = strstr(at, prefix));) {
        const char *end = at += strlen(prefix);
        const CuVersion version = cu_version_scan(at, &end);
        if (version.count >= 2 && g_str_has_prefix(end, suffix))
            insert_version(versions, version);
    }
    return versions;
}

GString *cu_site_list(const CuQuery *query, const char *path, char **url, GError **error) {
    if (!g_str_has_prefix(query->origin, "file:"))
        return cu_site_get(query, path, url, error);
    /* libcurl cannot list a folder on disk. */
    g_autoptr(GPtrArray) urls = places(query, path);
    GString *listing = g_string_new(NULL);
    CU_EACH (const char *, place, urls) {
        g_autofree char *folder = g_filename_from_uri(place, NULL, NULL);
        g_autoptr(GDir) names = folder ? g_dir_open(folder, 0, NULL) : NULL;
        if (names && url && !*url)
            *url = g_strdup(place);
        for (const char *name = NULL; names && (name = g_dir_read_name(names));)
            g_string_append_printf(listing, "%s/\n", name);
    }
    return listing;
}

GArray *cu_site_list_versions(const CuQuery *query, const char *path, const char *prefix, const char *suffix,
                              GError **error) {
    g_autofree char *url = NULL;
    g_autoptr(GString) listing = cu_site_list(query, path, &url, error);
    if (!listing)
        return NULL;
    g_autoptr(GArray) versions = cu_site_versions(listing->str, prefix, suffix);
    if (versions->len)
        return g_steal_pointer(&versions);
    if (g_str_has_prefix(query->origin, "file:"))
        cu_error_set(error, "the folder %s has no %s%sVERSION%s", query->origin, path, prefix, suffix);
    else
        cu_error_set(error, "%s names no %sVERSION%s: it may be an error page instead of a listing", url,
                     prefix, suffix);
    return NULL;
}
