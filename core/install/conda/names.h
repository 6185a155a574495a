/* Which conda packages are CUDA's. All others are the host's to provide. */
#pragma once

#include <stdbool.h>

typedef bool (*CuNameTest)(const char *text);

/* TEXT is a package's name, or the name of its file. */
bool cu_conda_is_cuda(const char *text);
/* Whether it belongs to nvcc's gcc or to cuda-gdb's Python. */
bool cu_conda_is_host(const char *text);
