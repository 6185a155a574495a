#include "core/install/store/assemble.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/install/store/tree.h"
#include "core/toolkit/toolkit.h"

#include <string.h>

static bool has_path(const GPtrArray *lists, const char *folder) {
    CU_EACH (const CuContents *, contents, lists)
        CU_EACH (const CuEntry *, entry, contents->entries)
            if (cu_path_is_inside(entry->path, folder))
                return true;
    return false;
}

/* nvcc looks for libraries under targets/, or else in lib64, and never in lib. */
static void add_links(CuContents *own, const CuInstallPlan *plan, const GPtrArray *lists) {
    g_autofree char *include = cu_path(cu_cpus[plan->cpu].target, "include");
    g_autofree char *lib = cu_path(cu_cpus[plan->cpu].target, "lib");
    if (plan->source != CU_SOURCE_CONDA) {
        cu_contents_add(own, "include", include);
        cu_contents_add(own, "lib64", lib);
    } else if (!has_path(lists, lib)) {
        cu_contents_add(own, "lib64", "lib");
    }
}

static bool add_version_file(CuContents *own, const char *folder, const CuInstallPlan *plan, GError **error) {
    g_autofree char *text = g_strdup_printf("{\"cuda\": {\"name\": \"CUDA SDK\", \"version\": \"%s\"}}\n",
                                            cu_version_text(plan->release).text);
    CuEntry *entry = cu_contents_add(own, "version.json", NULL);
    entry->location = cu_path(folder, entry->path);
    entry->size = (gint64)strlen(text);
    entry->sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return cu_folder_remove(entry->location, error) &&
           cu_file_create(entry->location, text, strlen(text), false, error);
}

static bool save_list(const char *tree, const char *key, const CuContents *contents, GError **error) {
    g_autofree char *path = cu_installed_list_path(tree, key);
    g_autofree char *folder = g_path_get_dirname(path);
    return cu_folder_make(folder, error) && cu_contents_save(contents, path, error);
}

/* LISTS has cuenv's own, and then one for each package. */
static bool save_record(const char *tree, const CuInstallPlan *plan, const GPtrArray *lists, GError **error) {
    for (guint i = 0; i < lists->len; i++) {
        g_autofree char *key = i ? cu_package_key(plan->packages->pdata[i - 1]) : g_strdup(CU_OWN_KEY);
        if (!save_list(tree, key, lists->pdata[i], error))
            return false;
    }
    g_autofree char *path = cu_path(tree, CU_INSTALL_RECORD);
    g_autofree char *text = cu_lock_text(plan);
    return cu_file_create(path, text, strlen(text), false, error);
}

bool cu_assemble(const char *folder, const char *tree, const CuInstallPlan *plan,
                 const CuInstalled *installed, GHashTable *unpacked, GError **error) {
    g_autoptr(CuContents) own = cu_contents_new();
    g_autoptr(CuContents) foreign = installed ? cu_installed_foreign(installed) : cu_remains_list(plan->root);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    g_ptr_array_add(lists, own);
    CU_EACH (const CuPackage *, package, plan->packages)
        g_ptr_array_add(lists, package->present ? cu_installed_intact(installed, package)
                                                : g_hash_table_lookup(unpacked, package));
    if (cu_strings_contain(plan->components, "nvcc") && !has_path(lists, "bin/nvcc"))
        return cu_fail(error, "what was fetched has no bin/nvcc, so it is not laid out as a CUDA toolkit is");
    add_links(own, plan, lists);
    return add_version_file(own, folder, plan, error) && cu_tree_build(tree, lists, foreign, error) &&
           save_record(tree, plan, lists, error);
}
