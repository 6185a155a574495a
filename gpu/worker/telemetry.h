/* Reads NVML. Where it is absent or refuses, the answer is unknown and never a fault. */
#pragma once

#include "gpu/reading.h"
#include "gpu/worker/device.h"

typedef struct {
    void *handle; /* NVML's, or NULL */
    CuReading reading;
} CuSensor;

/* That of a GPU which CUDA has described. */
CuSensor cu_telemetry_open(const json_t *paths, const CuDevice *device);
/* A CuSensor for each GPU in NVML's own order, which is that of nvidia-smi. It does not start CUDA. */
GArray *cu_telemetry_open_all(const json_t *paths);

/* Each renews a part of the reading: what changes by the second; the link; the memory's errors, which are
 * slow to ask for. */
void cu_telemetry_read_load(CuSensor *sensor);
void cu_telemetry_read_link(CuSensor *sensor);
void cu_telemetry_read_errors(CuSensor *sensor);

/* Whether another program is keeping the GPU at work. Ask before making a context. */
bool cu_telemetry_is_busy(const CuSensor *sensor);
/* Whether a program other than this cuenv computes on the GPU, at work or not. Ask after making a context.
 * MOST_OWN is how many of this cuenv's workers can be on it, for where NVML's process ids are not ours. */
bool cu_telemetry_is_shared(const CuSensor *sensor, unsigned most_own);
/* Appends {pid, bus, bytes, load} to USERS for each process that computes on the GPU. */
void cu_telemetry_list_users(const CuSensor *sensor, json_t *users);
