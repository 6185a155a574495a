/* Keeps searches away from network mounts that do not answer, and from the settings' ignored_paths. Any call
   on a dead mount blocks, often beyond the reach of a signal, so a path is checked before it is first used.
 */
#pragma once

#include "core/base/context.h"

/* False if the absolute PATH leads, through any links, onto a network or FUSE mount that does not answer
   within a second. A path that does not exist answers. */
bool cu_path_answers(const char *path);
/* The same, and also false if PATH leads into one of the ignored_paths, which is not touched. A relative PATH
   starts at the current folder. */
bool cu_path_may_search(const CuContext *context, const char *path);
/* As cu_folder_glob, without entering or returning what may not be searched. */
GPtrArray *cu_folder_search(const CuContext *context, const char *folder, const char *pattern);
/* The nearest folder called NAME that may be searched, going up from the current folder, or NULL. */
char *cu_folder_search_upwards(const CuContext *context, const char *name);

/* The mount points that this process has found dead. */
GPtrArray *cu_mounts_unreachable(void);
