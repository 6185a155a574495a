/* Which conda packages are CUDA's. All others are the host's to provide. */
#pragma once

#include <stdbool.h>

/* TEXT is a package's name, or the name of its file. */
bool cu_conda_is_cuda(const char *text);
