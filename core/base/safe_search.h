/* Searches that stay off dead mounts and out of the settings' ignored_paths. */
#pragma once

#include "core/base/context.h"

/* Whether PATH may be touched. A relative one starts at the current folder. */
bool cu_path_may_search(const CuContext *context, const char *path);
/* As cu_folder_glob, without entering or returning what may not be touched. */
GPtrArray *cu_folder_search(const CuContext *context, const char *folder, const char *pattern);
/* The nearest folder called NAME, going up from the current one, or NULL. */
char *cu_folder_search_upwards(const CuContext *context, const char *name);
