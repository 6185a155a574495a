#include "core/install/store/tree.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct CuTree {
    char *root;
    GHashTable *entered; /* each real folder that was entered, to the mode to give back, or 0 */
    char *saved_folder;  /* relative; NULL until something is set aside */
};

CuTree *cu_tree_open(const char *root) {
    CuTree *tree = g_new0(CuTree, 1);
    tree->root = g_canonicalize_filename(root, "/");
    tree->entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tree;
}

static void restore_mode(void *folder, void *mode, void *data G_GNUC_UNUSED) {
    if (mode)
        chmod(folder, GPOINTER_TO_UINT(mode));
}

void cu_tree_close(CuTree *tree) {
    g_hash_table_foreach(tree->entered, restore_mode, NULL);
    g_hash_table_unref(tree->entered);
    g_free(tree->saved_folder);
    g_free(tree->root);
    g_free(tree);
}

/* Enters the folder above PATH, which is absolute. Sets errno to ENOTDIR at a link. */
static bool enter_parent(CuTree *tree, const char *path, bool create) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_hash_table_contains(tree->entered, folder))
        return true;
    if (!g_str_equal(folder, tree->root) && !enter_parent(tree, folder, create))
        return false;
    if (create && !cu_is_present(folder) && mkdirat(AT_FDCWD, folder, 0777) != 0)
        return false;
    struct stat status;
    if (lstat(folder, &status) != 0)
        return false;
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return false;
    }
    const bool is_unlocked = !(status.st_mode & S_IWUSR) && chmod(folder, status.st_mode | S_IWUSR) == 0;
    g_hash_table_insert(tree->entered, g_steal_pointer(&folder),
                        GUINT_TO_POINTER(is_unlocked ? status.st_mode : 0));
    return true;
}

bool cu_tree_prepare(CuTree *tree, const char *path, GError **error) {
    g_autofree char *location = cu_path(tree->root, path);
    if (enter_parent(tree, location, true))
        return true;
    if (errno == ENOTDIR)
        return cu_fail(error, "cannot write %s: one of its folders has been replaced by a file or a link",
                       location);
    return cu_fail_errno(error, "cannot write %s", location);
}

bool cu_tree_add(CuTree *tree, const CuEntry *entry, GError **error) {
    g_autofree char *location = cu_path(tree->root, entry->path);
    if (!cu_tree_prepare(tree, entry->path, error))
        return false;
    if (entry->target)
        return symlink(entry->target, location) == 0 || cu_fail_errno(error, "cannot write %s", location);
    cu_entry_stamp(entry);
    return linkat(AT_FDCWD, entry->location, AT_FDCWD, location, 0) == 0 ||
           cu_fail_errno(error, "cannot write %s", location);
}

char *cu_tree_set_aside(CuTree *tree, const char *path, GError **error) {
    for (guint number = 1; !tree->saved_folder; number++) {
        g_autofree char *folder = g_strdup_printf(CU_SAVED_FOLDER "/%u", number);
        g_autofree char *location = cu_path(tree->root, folder);
        if (!cu_is_present(location))
            tree->saved_folder = g_steal_pointer(&folder);
    }
    g_autofree char *saved = cu_path(tree->saved_folder, path);
    g_autofree char *from = cu_path(tree->root, path);
    g_autofree char *to = cu_path(tree->root, saved);
    if (!cu_tree_prepare(tree, path, error) || !cu_tree_prepare(tree, saved, error))
        return NULL;
    if (rename(from, to) == 0)
        return g_steal_pointer(&to);
    cu_error_set_errno(error, "cannot move %s out of the way", from);
    return NULL;
}

static int compare_deepest(const void *left, const void *right) {
    return strcmp(right, left);
}

bool cu_tree_remove(CuTree *tree, const GPtrArray *entries, gint64 *freed, GError **error) {
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    CU_EACH (CuEntry *, entry, entries)
        if (enter_parent(tree, entry->location, false) && cu_entry_is_untouched(entry))
            g_ptr_array_add(own, entry);
    g_autoptr(GList) folders = g_list_sort(g_hash_table_get_keys(tree->entered), compare_deepest);
    for (const GList *folder = folders; folder; folder = folder->next)
        if (access(folder->data, W_OK | X_OK) != 0)
            return cu_fail_errno(error, "cannot remove anything from %s", (const char *)folder->data);
    CU_EACH (const CuEntry *, entry, own) {
        if (unlink(entry->location) == 0)
            *freed += entry->size;
        else if (errno != ENOENT)
            return cu_fail_errno(error, "cannot remove %s", entry->location);
    }
    for (const GList *folder = folders; folder; folder = folder->next)
        rmdir(folder->data);
    return true;
}
