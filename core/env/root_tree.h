/* Lays out the files of one standard root. */
#pragma once

#include "core/toolkit/toolkit.h"

/* Fills the empty folder STAGE, which is to become ROOT. */
bool cu_root_tree_build(const CuContext *context, const CuToolkit *toolkit, const char *stage,
                        const char *root, GError **error);
