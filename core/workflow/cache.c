#include "core/workflow/cache.h"

#include "core/base/text.h"
#include "core/install/request.h"
#include "core/install/store/disk.h"
#include "core/install/store/workspace.h"

#include <errno.h>
#include <sys/file.h>

static void free_item(void *data) {
    CuCacheItem *item = data;
    g_free(item->path);
    g_free(item);
}

static void add_item(CuCacheReport *report, const char *kind, const char *path) {
    const gint64 bytes = cu_space_used(path);
    report->bytes += bytes;
    if (bytes)
        g_ptr_array_add(report->items,
                        g_memdup2(&(CuCacheItem){kind, g_strdup(path), bytes}, sizeof(CuCacheItem)));
}

static CuCacheReport *measure(const char *indexes, const char *matrices, const char *store) {
    CuCacheReport *report = g_new0(CuCacheReport, 1);
    report->items = g_ptr_array_new_with_free_func(free_item);
    add_item(report, "indexes", indexes);
    add_item(report, "matrix", matrices);
    g_autoptr(GPtrArray) roots = cu_workspace_list(store);
    CU_EACH (const char *, root, roots) {
        g_autofree char *folder = cu_workspace_folder(root);
        add_item(report, "unfinished", folder);
    }
    return report;
}

/* A matrix that is running holds the lock on its folder's mark. The mark stays, since another may have opened
 * it. */
static bool clean_matrices(const char *matrices, GError **error) {
    g_autoptr(GPtrArray) marks = cu_folder_glob(matrices, "*/.cuenv-matrix");
    CU_EACH (const char *, mark, marks) {
        struct stat status;
        g_auto(CuFd) fd = cu_file_open(mark, &status, NULL);
        if (fd < 0 || (flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK))
            continue;
        g_autofree char *folder = g_path_get_dirname(mark);
        g_autoptr(GPtrArray) paths = cu_folder_glob(folder, "*");
        CU_EACH (const char *, path, paths)
            if (!cu_folder_remove(path, error))
                return false;
    }
    return true;
}

CuCacheReport *cu_cache_report(const CuContext *context, bool clean, GError **error) {
    g_autofree char *indexes = cu_path(context->cache_dir, CU_INDEXES_FOLDER);
    g_autofree char *matrices = cu_path(context->cache_dir, "matrix");
    const char *store = cu_settings_store(context->settings);
    g_autoptr(CuCacheReport) before = measure(indexes, matrices, store);
    if (!clean)
        return g_steal_pointer(&before);
    if (!cu_folder_remove(indexes, error) || !clean_matrices(matrices, error) ||
        !cu_workspace_sweep(store, 0, error))
        return NULL;
    CuCacheReport *after = measure(indexes, matrices, store);
    after->was_cleaned = true;
    after->freed_bytes = MAX(before->bytes - after->bytes, 0);
    return after;
}

void cu_cache_report_free(CuCacheReport *report) {
    g_ptr_array_unref(report->items);
    g_free(report);
}
