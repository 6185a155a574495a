#include "core/link/search.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/link/hwcaps.h"
#include "core/link/ldcache.h"

void cu_hit_clear(CuHit *hit) {
    g_clear_pointer(&hit->path, g_free);
}

CuHit cu_search_folders(const GPtrArray *folders, const char *name, CuSearchRule rule) {
    CU_EACH (const char *, folder, folders) {
        g_autofree char *path = cu_path(folder, name);
        if (cu_is_file(path))
            return (CuHit){g_strdup(path), rule};
    }
    return (CuHit){0};
}

CuHit cu_search_variable(const CuContext *context, const char *variable, const char *name) {
    g_autoptr(GPtrArray) folders = cu_context_folders(context, variable);
    return cu_search_folders(folders, name, (CuSearchRule){CU_BY_VARIABLE, variable});
}

GPtrArray *cu_default_folders(const CuContext *context, CuDefaults which) {
    static const char *const usual[][7] = {
        [CU_DEFAULTS_HEADERS] = {"/usr/local/include", "/usr/include/" CU_TRIPLET, "/usr/include"},
        [CU_DEFAULTS_GCC_LIBRARIES] = {"/usr/lib/" CU_TRIPLET, "/usr/lib64", "/usr/lib"},
        [CU_DEFAULTS_LD_LIBRARIES] = {"/usr/local/lib/" CU_TRIPLET, "/usr/local/lib64", "/usr/local/lib"},
        [CU_DEFAULTS_LOADER] = {"/lib/" CU_TRIPLET, "/usr/lib/" CU_TRIPLET, "/lib64", "/usr/lib64", "/lib",
                                "/usr/lib"},
    };
    GPtrArray *folders = cu_strings_new();
    for (const char *const *folder = usual[which]; *folder; folder++)
        g_ptr_array_add(folders, cu_context_system_path(context, *folder));
    return folders;
}

GPtrArray *cu_loader_candidates(const GPtrArray *folders, const char *soname) {
    GPtrArray *paths = cu_strings_new();
    const char *const *subfolders = cu_hwcaps_subfolders();
    CU_EACH (const char *, folder, folders) {
        const bool has_subfolders = cu_folder_has(folder, "glibc-hwcaps");
        for (const char *const *subfolder = subfolders; *subfolder; subfolder++)
            if (has_subfolders || !**subfolder)
                g_ptr_array_add(paths, cu_path(folder, *subfolder, soname));
    }
    return paths;
}

CuHit cu_search_loader_folders(const GPtrArray *folders, const char *soname, CuSearchRule rule) {
    g_autoptr(GPtrArray) candidates = cu_loader_candidates(folders, soname);
    CU_EACH (const char *, path, candidates)
        if (cu_is_file(path))
            return (CuHit){g_strdup(path), rule};
    return (CuHit){0};
}

CuHit cu_search_library_path(const CuContext *context, const char *soname) {
    g_autoptr(GPtrArray) folders = cu_context_folders(context, "LD_LIBRARY_PATH");
    return cu_search_loader_folders(folders, soname, (CuSearchRule){CU_BY_VARIABLE, "LD_LIBRARY_PATH"});
}

/* Of the cache's entries for one name, the first that is built for the best level that this processor has. */
static const char *best_cached(const GPtrArray *paths) {
    const char *best = NULL;
    int best_rank = G_MAXINT;
    CU_EACH (const char *, path, paths) {
        const int rank = cu_hwcaps_rank(path);
        if (rank >= 0 && rank < best_rank) {
            best = path;
            best_rank = rank;
        }
    }
    return best;
}

CuHit cu_search_loader_system(const CuContext *context, const char *soname) {
    g_autoptr(GPtrArray) cached = cu_ldcache_lookup(context, soname);
    const char *path = best_cached(cached);
    if (path && cu_path_may_search(context, path) && cu_is_file(path))
        return (CuHit){g_strdup(path), (CuSearchRule){CU_BY_LOADER_CACHE, NULL}};
    g_autoptr(GPtrArray) folders = cu_default_folders(context, CU_DEFAULTS_LOADER);
    return cu_search_loader_folders(folders, soname, (CuSearchRule){CU_BY_DEFAULT, NULL});
}

CuHit cu_search_loader(const CuContext *context, const char *soname) {
    const CuHit hit = cu_search_library_path(context, soname);
    return hit.path ? hit : cu_search_loader_system(context, soname);
}
