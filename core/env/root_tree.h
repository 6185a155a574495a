/* Lays out the files of one standard root. */
#pragma once

#include "core/toolkit/toolkit.h"

/* Fills the empty folder STAGE, which is to become ROOT. */
bool cu_root_tree_build(const CuContext *context, const CuToolkit *toolkit, const char *stage,
                        const char *root, GError **error);

/* The root has a link to each of these files, and an empty file with the same modification time. They change
   when the install is upgraded or gains a library. */
enum { CU_ROOT_WITNESSES = 5 };
GPtrArray *cu_root_witnesses(const CuToolkit *toolkit);
