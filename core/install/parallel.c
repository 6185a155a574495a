#include "core/install/parallel.h"

#include "core/base/text.h"

typedef struct {
    CuWork work;
    void *data;
    GError *error;
} Team;

static void run_one(void *item, void *data) {
    Team *team = data;
    GError *error = NULL;
    if (!g_atomic_pointer_get(&team->error) && !team->work(item, team->data, &error) &&
        !g_atomic_pointer_compare_and_exchange(&team->error, NULL, error))
        g_error_free(error);
}

bool cu_parallel(const GPtrArray *items, guint threads, CuWork work, void *data, GError **error) {
    Team team = {work, data, NULL};
    GThreadPool *pool = g_thread_pool_new(run_one, &team, (int)CLAMP(items->len, 1, threads), TRUE, error);
    if (!pool)
        return false;
    CU_EACH (void *, item, items)
        g_thread_pool_push(pool, item, NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    if (team.error)
        g_propagate_error(error, team.error);
    return !team.error;
}
