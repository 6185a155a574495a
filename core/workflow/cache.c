#include "core/workflow/cache.h"

#include "core/base/text.h"
#include "core/install/request.h"
#include "core/install/store/disk.h"
#include "core/install/store/workspace.h"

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

static CuCacheReport *measure(const char *indexes, const char *store) {
    CuCacheReport *report = g_new0(CuCacheReport, 1);
    report->items = g_ptr_array_new_with_free_func(free_item);
    add_item(report, "indexes", indexes);
    g_autoptr(GPtrArray) roots = cu_workspace_list(store);
    CU_EACH (const char *, root, roots) {
        g_autofree char *folder = cu_workspace_folder(root);
        add_item(report, "unfinished", folder);
    }
    return report;
}

CuCacheReport *cu_cache_report(const CuContext *context, bool clean, GError **error) {
    g_autofree char *indexes = cu_path(context->cache_dir, CU_INDEXES_FOLDER);
    const char *store = cu_settings_store(context->settings);
    g_autoptr(CuCacheReport) before = measure(indexes, store);
    if (!clean)
        return g_steal_pointer(&before);
    if (!cu_folder_remove(indexes, error) || !cu_workspace_sweep(store, 0, error))
        return NULL;
    CuCacheReport *after = measure(indexes, store);
    after->was_cleaned = true;
    after->freed_bytes = MAX(before->bytes - after->bytes, 0);
    return after;
}

void cu_cache_report_free(CuCacheReport *report) {
    g_ptr_array_unref(report->items);
    g_free(report);
}
