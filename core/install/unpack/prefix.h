/* Puts a toolkit's final path into the files that name it, and completes their hashes. */
#pragma once

#include "core/install/unpack/contents.h"

/* What a conda package says of its files. Either text may be NULL. */
typedef struct {
    char *paths;      /* info/paths.json */
    char *has_prefix; /* info/has_prefix, which older packages have instead */
} CuCondaInfo;

/* FOLDER is where the package lies below ROOT, or "". */
bool cu_prefix_apply_conda(CuContents *contents, const CuCondaInfo *info, const char *root,
                           const char *folder, GError **error);
/* For the cudaroot line of NVIDIA's .pc files. */
bool cu_prefix_apply_nvidia(CuContents *contents, const char *root, GError **error);

/* conda's rule for binary files: each string that holds PLACEHOLDER is rewritten and padded with NULs.
   ROOT must be no longer than PLACEHOLDER. */
void cu_prefix_replace_binary(char *bytes, size_t count, const char *placeholder, const char *root);
