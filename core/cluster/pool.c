#include "core/cluster/pool.h"

#include <string.h>

/* What the allocator and the two indexes spend on an item. */
enum { OVERHEAD_BYTES = 64 };

typedef struct {
    CuPoolId id;
    guint size;
    char bytes[];
} Item;

static guint hash_item(const void *data) {
    const Item *item = data;
    guint hash = 2166136261U; /* FNV-1a */
    for (guint i = 0; i < item->size; i++)
        hash = (hash ^ (guchar)item->bytes[i]) * 16777619U;
    return hash;
}

static gboolean items_are_equal(const void *left_data, const void *right_data) {
    const Item *left = left_data;
    const Item *right = right_data;
    return left->size == right->size && memcmp(left->bytes, right->bytes, left->size) == 0;
}

CuPool *cu_pool_new(void) {
    CuPool *pool = g_new(CuPool, 1);
    *pool = (CuPool){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(hash_item, items_are_equal), 0};
    return pool;
}

void cu_pool_free(CuPool *pool) {
    g_hash_table_unref(pool->by_bytes);
    g_ptr_array_unref(pool->by_id);
    g_free(pool);
}

CuPoolId cu_pool_add(CuPool *pool, const void *bytes, size_t size) {
    g_autofree Item *item = g_malloc(sizeof *item + size + 1);
    *item = (Item){pool->by_id->len, (guint)size};
    if (size)
        memcpy(item->bytes, bytes, size);
    item->bytes[size] = '\0';
    const Item *known = g_hash_table_lookup(pool->by_bytes, item);
    if (known)
        return known->id;
    pool->memory += size + OVERHEAD_BYTES;
    g_hash_table_add(pool->by_bytes, item);
    g_ptr_array_add(pool->by_id, g_steal_pointer(&item));
    return pool->by_id->len - 1;
}

CuPoolId cu_pool_add_text(CuPool *pool, const char *text) {
    return cu_pool_add(pool, text, strlen(text));
}

const void *cu_pool_get(const CuPool *pool, CuPoolId id, size_t *size) {
    const Item *item = pool->by_id->pdata[id];
    if (size)
        *size = item->size;
    return item->bytes;
}
