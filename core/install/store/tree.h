/* Changes an install's folder in place, one of cuenv's own files at a time. Nothing here overwrites a file,
   follows a link, or leaves a folder with another mode than it had. */
#pragma once

#include "core/install/unpack/contents.h"

/* Below an install: where files go that were in the way. */
#define CU_SAVED_FOLDER "cuenv-saved"

typedef struct CuTree CuTree;

CuTree *cu_tree_open(const char *root);
/* Makes the read-only folders that were entered read-only again. */
void cu_tree_close(CuTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuTree, cu_tree_close)

/* Makes the folder that PATH, which is relative, belongs in exist and be writable. */
bool cu_tree_prepare(CuTree *tree, const char *path, GError **error);
/* Links ENTRY into its place, which must be free. */
bool cu_tree_add(CuTree *tree, const CuEntry *entry, GError **error);
/* Moves what is at PATH into a new folder below CU_SAVED_FOLDER, and gives its new path. */
char *cu_tree_set_aside(CuTree *tree, const char *path, GError **error);
/* Deletes each of ENTRIES that is still as it was installed, and the folders that this leaves empty. If one
   of them cannot be written, it deletes nothing. Adds the files' sizes to FREED. */
bool cu_tree_remove(CuTree *tree, const GPtrArray *entries, gint64 *freed, GError **error);
