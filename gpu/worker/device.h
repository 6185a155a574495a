/* The GPUs, as the driver numbers and describes them. Nothing here makes a context. */
#pragma once

#include "gpu/worker/library.h"

typedef struct {
    int index;
    char name[96];
    char bus[32];
    char uuid[2 * sizeof(CuAbiUuid) + 1];
    int arch; /* 90 for sm_90 */
    int cache_bytes;
} CuDevice;

/* Opens and starts the driver, and reports cuInit's status in the event "started". Having no GPU is a fault.
 */
bool cu_devices_count(const json_t *paths, int *count, GError **error);
bool cu_device_describe(int index, CuDevice *device, GError **error);
