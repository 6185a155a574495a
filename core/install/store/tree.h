/* Builds a toolkit's tree out of hard links to verified files. */
#pragma once

#include "core/install/unpack/contents.h"

/* Creates the folder TREE from LISTS, a CuContents each, and then from FOREIGN. Either may be NULL. The first
   to claim a path has it, a file before any link, and an entry that loses is taken off its list. Nothing is
   ever written through a link. */
bool cu_tree_build(const char *tree, const GPtrArray *lists, CuContents *foreign, GError **error);
