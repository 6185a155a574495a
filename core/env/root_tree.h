/* Lays out the files of one standard root. */
#pragma once

#include "core/base/platform.h"
#include "core/toolkit/toolkit.h"

/* The same headers as in include, in a folder of their own. Compilers search a folder that is named twice
   only at its lower rank, so the environment must not name the one that nvcc and clang add. */
#define CU_ROOT_HEADERS "targets/" CU_TARGET "/include"
#define CU_ROOT_CLANGD ".cuenv/clangd"

/* Fills the empty folder STAGE, which is to become ROOT. */
bool cu_root_tree_build(const CuContext *context, const CuToolkit *toolkit, const char *stage,
                        const char *root, GError **error);
