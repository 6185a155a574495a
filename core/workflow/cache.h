/* Cached indexes and unfinished installs. */
#pragma once

#include "core/base/context.h"
#include "core/base/error.h"

typedef struct {
    const char *kind; /* "indexes" or "unfinished" */
    char *path;
    gint64 bytes;
} CuCacheItem;

typedef struct {
    GPtrArray *items; /* CuCacheItem */
    gint64 bytes;
    bool was_cleaned; /* then the items are those that are in use */
    gint64 freed_bytes;
} CuCacheReport;

/* With CLEAN, first deletes all that no other cuenv is using. */
CuCacheReport *cu_cache_report(const CuContext *context, bool clean, GError **error);
void cu_cache_report_free(CuCacheReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuCacheReport, cu_cache_report_free)
