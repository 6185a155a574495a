#include "core/install/store/workspace.h"

#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define WORK_PREFIX ".work-"
#define LOCK_PREFIX ".lock-"
/* Where 0.1.0 kept an install between two renames. */
#define SET_ASIDE "previous"

static char *beside(const char *root, const char *prefix) {
    g_autofree char *store = g_path_get_dirname(root);
    return g_strconcat(store, "/", prefix, cu_path_name(root), NULL);
}

char *cu_workspace_folder(const char *root) {
    return beside(root, WORK_PREFIX);
}

/* The holder deletes the file, so one that was waited for may no longer be the one with that name. */
static bool is_current(const CuWorkspace *workspace) {
    struct stat held;
    struct stat named;
    return fstat(workspace->lock, &held) == 0 && stat(workspace->lock_path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

static bool take_lock(CuWorkspace *workspace, void (*on_wait)(void), GError **error) {
    do {
        cu_fd_clear(&workspace->lock);
        workspace->lock = open(workspace->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (workspace->lock >= 0 && flock(workspace->lock, LOCK_EX | LOCK_NB) == 0)
            continue;
        const bool is_taken = workspace->lock >= 0 && errno == EWOULDBLOCK;
        if (is_taken && !on_wait)
            return false;
        if (is_taken)
            on_wait();
        if (!is_taken || flock(workspace->lock, LOCK_EX) != 0)
            return cu_fail_errno(error, "cannot lock %s", workspace->lock_path);
    } while (!is_current(workspace));
    return true;
}

CuWorkspace *cu_workspace_open(const char *root, void (*on_wait)(void), GError **error) {
    g_autofree char *store = g_path_get_dirname(root);
    g_autoptr(CuWorkspace) workspace = g_new(CuWorkspace, 1);
    *workspace = (CuWorkspace){g_strdup(root), cu_workspace_folder(root), beside(root, LOCK_PREFIX), -1};
    if (!cu_folder_make(store, error) || !take_lock(workspace, on_wait, error)) {
        cu_fd_clear(&workspace->lock);
        return NULL;
    }
    g_autofree char *previous = cu_path(workspace->folder, SET_ASIDE);
    if (!cu_is_present(root) && cu_is_present(previous))
        rename(previous, root);
    return g_steal_pointer(&workspace);
}

void cu_workspace_close(CuWorkspace *workspace) {
    if (workspace->lock >= 0)
        unlink(workspace->lock_path);
    cu_fd_clear(&workspace->lock);
    g_free(workspace->root);
    g_free(workspace->folder);
    g_free(workspace->lock_path);
    g_free(workspace);
}

bool cu_workspace_exists(const char *root) {
    g_autofree char *folder = cu_workspace_folder(root);
    g_autofree char *lock = beside(root, LOCK_PREFIX);
    return cu_is_present(folder) || cu_is_present(lock);
}

GPtrArray *cu_workspace_list(const char *store) {
    g_autoptr(GPtrArray) paths = cu_folder_glob(store, "{" WORK_PREFIX "," LOCK_PREFIX "}[0-9]*");
    GPtrArray *roots = cu_strings_new();
    CU_EACH (const char *, path, paths) {
        g_autofree char *root = cu_path(store, strchr(cu_path_name(path), '-') + 1);
        if (!cu_strings_contain(roots, root))
            g_ptr_array_add(roots, g_steal_pointer(&root));
    }
    return roots;
}

void cu_workspace_recover(const char *store) {
    g_autoptr(GPtrArray) roots = cu_workspace_list(store);
    CU_EACH (const char *, root, roots) {
        g_autoptr(CuWorkspace) workspace G_GNUC_UNUSED = cu_workspace_open(root, NULL, NULL);
    }
}

bool cu_workspace_sweep(const char *store, gint64 seconds, GError **error) {
    g_autoptr(GPtrArray) roots = cu_workspace_list(store);
    CU_EACH (const char *, root, roots) {
        g_autoptr(CuWorkspace) workspace = cu_workspace_open(root, NULL, NULL);
        struct stat status;
        if (workspace && stat(workspace->folder, &status) == 0 &&
            (!seconds || time(NULL) - status.st_mtime >= seconds) &&
            !cu_folder_remove(workspace->folder, error))
            return false;
    }
    return true;
}
