/* Reads NVML. Where it is absent or refuses, the answer is unknown and never a fault. */
#pragma once

#include "gpu/reading.h"
#include "gpu/worker/device.h"

/* NVML's handle for a GPU, or NULL. */
void *cu_telemetry_open(const json_t *paths, const CuDevice *device);
CuReading cu_telemetry_read(void *handle, const CuDevice *device);
/* Whether another program is keeping the GPU at work. Ask before making a context. */
bool cu_telemetry_is_busy(void *handle);
