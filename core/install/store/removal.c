#include "core/install/store/removal.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/store/installed.h"
#include "core/install/store/tree.h"
#include "core/toolkit/toolkit.h"

#include <unistd.h>

static bool check_record(const char *root, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(CuInstalled) installed = cu_installed_load(root, &cause);
    if (installed && g_hash_table_size(installed->lists) > installed->record->packages->len)
        return true;
    return cu_fail(error,
                   "cannot tell all of cuenv's files in %s from others: %s\n"
                   "To delete those that it can tell, and leave the rest, add --force",
                   root, cause ? cause->message : "a list of them is lost");
}

/* Every list counts, also one that an unfinished addition wrote. */
static GPtrArray *load_lists(const char *root) {
    g_autoptr(GPtrArray) paths = cu_folder_glob(root, CU_LISTS_FOLDER "/*.json");
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)cu_contents_free);
    CU_EACH (const char *, path, paths) {
        CuContents *contents = cu_contents_load(path, root, CU_STORED_BY_PATH, NULL);
        if (contents)
            g_ptr_array_add(lists, contents);
    }
    return lists;
}

/* The record goes first, so that a kill cannot leave an install without its lists. */
static bool remove_record(CuTree *tree, const char *root, GError **error) {
    static const char *const patterns[] = {CU_INSTALL_RECORD "*", CU_OWN_FOLDER "/shared-roots",
                                           CU_LISTS_FOLDER "/*.json*"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GPtrArray) paths = cu_folder_glob(root, patterns[i]);
        if (paths->len && !cu_tree_prepare(tree, patterns[i], error))
            return false;
        CU_EACH (const char *, path, paths)
            if (unlink(path) != 0)
                return cu_fail_errno(error, "cannot remove %s", path);
    }
    g_autofree char *lists = cu_path(root, CU_LISTS_FOLDER);
    rmdir(lists);
    return true;
}

static void list_remains(const char *path, GPtrArray *kept) {
    g_autoptr(GPtrArray) names =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? cu_strings_new() : cu_folder_list(path);
    if (!names->len)
        g_ptr_array_add(kept, g_strdup(path));
    CU_EACH (const char *, name, names) {
        g_autofree char *child = cu_path(path, name);
        list_remains(child, kept);
    }
}

bool cu_store_remove(const char *root, bool force, gint64 *freed, GPtrArray *kept, GError **error) {
    if (!cu_folder_has(root, CU_INSTALL_RECORD))
        return cu_fail(error, "%s is not one of cuenv's installs", root);
    if (!force && !check_record(root, error))
        return false;
    g_autoptr(GPtrArray) lists = load_lists(root);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    CU_EACH (const CuContents *, contents, lists)
        g_ptr_array_extend(entries, contents->entries, NULL, NULL);
    g_autoptr(CuTree) tree = cu_tree_open(root);
    if (!cu_tree_prepare(tree, CU_INSTALL_RECORD, error) || !cu_tree_remove(tree, entries, freed, error) ||
        !remove_record(tree, root, error))
        return false;
    /* While anything else stays, the empty folder tells a later install that it may move in. */
    g_autofree char *mark = cu_path(root, CU_OWN_FOLDER);
    list_remains(root, kept);
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(kept, mark, g_str_equal, &index))
        g_ptr_array_remove_index(kept, index);
    cu_strings_sort(kept);
    if (!kept->len && rmdir(mark) == 0)
        rmdir(root);
    return true;
}
