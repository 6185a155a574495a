/* Keeps each distinct run of bytes once, under a small number. Nodes mostly agree, so that is little. */
#pragma once

#include <glib.h>

/* Ids count from 0, in the order in which the runs first came. */
typedef guint CuPoolId;

typedef struct {
    GPtrArray *by_id;
    GHashTable *by_bytes;
    size_t memory; /* in bytes, roughly */
} CuPool;

CuPool *cu_pool_new(void);
void cu_pool_free(CuPool *pool);

CuPoolId cu_pool_add(CuPool *pool, const void *bytes, size_t size);
CuPoolId cu_pool_add_text(CuPool *pool, const char *text);
/* The bytes, aligned for ids and followed by a NUL. SIZE may be NULL. */
const void *cu_pool_get(const CuPool *pool, CuPoolId id, size_t *size);
