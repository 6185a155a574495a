#include "core/resolve/cmake_cache.h"

#include "core/base/files.h"

#include <string.h>

enum { CACHE_BYTES = 64 * 1024 * 1024 };

char *cu_cmake_cache_find(const char *folder) {
    g_autoptr(GPtrArray) found = cu_folder_glob(folder, "{,build/}CMakeCache.txt");
    return found->len ? g_strdup(found->pdata[0]) : NULL;
}

GHashTable *cu_cmake_cache_load(const char *path) {
    GHashTable *entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *text = cu_file_read_text(path, CACHE_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++) {
        const char *equals = strchr(*line, '=');
        if (equals && **line != '#' && **line != '/')
            g_hash_table_insert(entries, g_strndup(*line, strcspn(*line, ":=")), g_strdup(equals + 1));
    }
    return entries;
}
