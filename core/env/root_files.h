/* The text of the files in a standard root that are neither links nor scripts. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The nvcc.profile that makes nvcc take everything from the root. */
char *cu_root_profile(const CuToolkit *toolkit);
/* The pkg-config file for -lLIBRARY. */
char *cu_root_pkg_config(const CuToolkit *toolkit, const char *library);
/* Whether the toolkit keeps Thrust and CUB in include/cccl, as CUDA 13 does. */
bool cu_root_has_cccl_folder(const CuToolkit *toolkit);
/* "cufft" for libcufft.so.11, or NULL if FILE is no shared library. */
char *cu_shared_library_name(const char *file);
