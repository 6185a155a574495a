/* Tells whether a path is safe to touch. Any call on a dead network mount blocks, often beyond the reach of a
   signal, so a path that a user's list supplies is checked before it is first used. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* False if the absolute PATH leads, through any links, onto a network or FUSE mount that does not answer
   within a second. A path that does not exist answers. */
bool cu_path_answers(const char *path);
/* The same, and also false if PATH leads into one of IGNORED_PATHS, which is not touched. */
bool cu_path_may_enter(const char *path, const GPtrArray *ignored_paths);
/* A list such as PATH, without the folders that do not answer. */
char *cu_path_list_answering(const char *list);

/* Whether this machine has any mount that could stop answering. */
bool cu_mounts_have_remote(void);
/* The mount points that this process has found dead. */
GPtrArray *cu_mounts_unreachable(void);
