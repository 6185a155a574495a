#include "core/install/reuse/conda_cache.h"

#include "core/base/files.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/install/unpack/placement.h"

#include <string.h>

enum { RECORD_BYTES = 1024 * 1024, PATHS_BYTES = 64 * 1024 * 1024 };

/* Newer versions of mamba sort the packages by their address. */
static void add_cache(GPtrArray *folders, const CuContext *context, const char *cache) {
    if (!g_path_is_absolute(cache) || !cu_path_may_search(context, cache) || !cu_is_folder(cache))
        return;
    g_ptr_array_add(folders, g_strdup(cache));
    g_ptr_array_extend_and_steal(
        folders, cu_folder_search(context, cache, "http{,s}/*/{*,*/*,*/*/*}/{linux-*,noarch}"));
}

GPtrArray *cu_conda_cache_folders(const CuContext *context) {
    /* Each is a variable, and a path below its value. */
    static const char *const places[][2] = {
        {"MAMBA_ROOT_PREFIX", "pkgs"}, {"CONDA_EXE", "../../pkgs"},         {"HOME", ".conda/pkgs"},
        {"HOME", ".mamba/pkgs"},       {"HOME", ".local/share/mamba/pkgs"}, {"HOME", "micromamba/pkgs"},
        {"HOME", "miniforge3/pkgs"},   {"HOME", "miniconda3/pkgs"},         {"HOME", "anaconda3/pkgs"},
    };
    GPtrArray *folders = cu_strings_new();
    const char *named = cu_context_get(context, "CONDA_PKGS_DIRS");
    g_auto(GStrv) caches = g_strsplit(named ? named : "", ",", -1);
    for (char **cache = caches; *cache; cache++)
        add_cache(folders, context, *cache);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *base = cu_context_get(context, places[i][0]);
        g_autofree char *cache = base && *base == '/' ? g_canonicalize_filename(places[i][1], base) : NULL;
        if (cache)
            add_cache(folders, context, cache);
    }
    return folders;
}

char *cu_conda_cache_find(const GPtrArray *folders, const CuPackage *package) {
    const char *file = cu_package_file(package);
    const char *suffix = g_strrstr(file, g_str_has_suffix(file, ".conda") ? ".conda" : ".tar.bz2");
    if (package->layout != CU_SOURCE_CONDA || !suffix)
        return NULL;
    g_autofree char *stem = g_strndup(file, (size_t)(suffix - file));
    CU_EACH (const char *, folder, folders) {
        g_autofree char *path = cu_path(folder, stem, "info/repodata_record.json");
        g_autoptr(json_t) record = cu_json_load(path, RECORD_BYTES, NULL);
        if (g_strcmp0(cu_json_get_text(record, "sha256"), package->sha256) == 0)
            return cu_path(folder, stem);
    }
    return NULL;
}

static bool add_entry(CuContents *contents, const CuInstallPlan *plan, const CuPackage *package,
                      const json_t *fields) {
    const char *type = cu_json_get_text(fields, "path_type");
    g_autofree char *name = cu_member_clean(cu_json_get_text(fields, "_path"));
    if (!name)
        return false;
    g_autofree char *path = cu_member_place(package, plan->cpu, name);
    if (!path || g_strcmp0(type, "directory") == 0)
        return true;
    g_autofree char *location = cu_path(package->donor, name);
    if (g_strcmp0(type, "softlink") == 0) {
        g_autofree char *target = g_file_read_link(location, NULL);
        return target && g_utf8_validate(target, -1, NULL) && cu_contents_add(contents, path, target);
    }
    struct stat status;
    CuEntry *entry = cu_contents_add(contents, path, NULL);
    entry->location = g_steal_pointer(&location);
    entry->sha256 = g_strdup(cu_json_get_text(fields, "sha256"));
    entry->size = json_integer_value(json_object_get(fields, "size_in_bytes"));
    if (!entry->sha256 || lstat(entry->location, &status) != 0)
        return false;
    entry->executable = status.st_mode & S_IXUSR;
    return true;
}

CuContents *cu_conda_cache_list(const CuInstallPlan *plan, const CuPackage *package, char **paths) {
    g_autofree char *path = cu_path(package->donor, "info/paths.json");
    *paths = cu_file_read_text(path, PATHS_BYTES, NULL);
    g_autoptr(json_t) document = *paths ? json_loads(*paths, 0, NULL) : NULL;
    const json_t *list = json_object_get(document, "paths");
    g_autoptr(CuContents) contents = cu_contents_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!add_entry(contents, plan, package, json_array_get(list, i)))
            return NULL;
    return list ? g_steal_pointer(&contents) : NULL;
}
