/* The text of the files in a standard root that are not links. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The script in bin that runs the tool NAME, whose own path is TARGET. */
char *cu_root_wrapper(const CuContext *context, const CuToolkit *toolkit, const char *root, const char *name,
                      const char *target);
/* The nvcc.profile that makes nvcc take everything from the root. */
char *cu_root_profile(const CuToolkit *toolkit);
/* The pkg-config file for -lLIBRARY. */
char *cu_root_pkg_config(const CuToolkit *toolkit, const char *library);
/* Whether the toolkit keeps Thrust and CUB in include/cccl, as CUDA 13 does. */
bool cu_root_has_cccl_folder(const CuToolkit *toolkit);
