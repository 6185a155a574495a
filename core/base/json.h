/* What cuenv adds to Jansson: cleanup, and values that may be unknown. */
#pragma once

#include "core/base/error.h"
#include "core/base/version.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string, with bytes that are not UTF-8 replaced, or null for NULL. */
json_t *cu_json_text(const char *text);
json_t *cu_json_version(CuVersion version);
json_t *cu_json_strings(const GPtrArray *strings);

/* The string under KEY, or NULL. */
const char *cu_json_get_text(const json_t *object, const char *key);
/* Parses a regular file of at most LIMIT bytes. An error names the file and the line. */
json_t *cu_json_load(const char *path, size_t limit, GError **error);
