/* The GPUs that the kernel's driver lists. */
#pragma once

#include "core/base/context.h"

typedef struct {
    char *name; /* NULL if not known */
    char *bus;  /* NULL if not known */
    guint arch; /* 90 for sm_90; 0 if not known */
} CuGpu;

/* A list that owns its CuGpu. It is empty under WSL2 and on Jetson, whose kernels list none. */
GPtrArray *cu_gpus_load(const CuContext *context);
