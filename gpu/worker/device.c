#include "gpu/worker/device.h"

#include "core/base/job.h"

bool cu_devices_count(const json_t *paths, int *count, GError **error) {
    if (!cu_library_open(CU_LIBRARY_DRIVER, paths, error))
        return false;
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    const int status = cu_abi.cuInit(0);
    cu_job_emit(json_pack("{ss si}", "event", "started", "status", status));
    const bool has_none = status == cudaErrorNoDevice || (status == cudaErrorInvalidDevice && visible);
    *count = 0;
    if (!has_none && !(cu_library_check(CU_LIBRARY_DRIVER, "cuInit", status, error) &&
                       CU_CALL(error, cuDeviceGetCount, count)))
        return false;
    if (*count == 0 && visible)
        return cu_gpu_fail(error, CU_CODE_GPU_HIDDEN, "CUDA_VISIBLE_DEVICES='%s' leaves no GPU visible",
                           visible);
    return *count > 0 || cu_gpu_fail(error, CU_CODE_NO_GPU, "the driver finds no GPU");
}

/* Only the second version, from CUDA 11.4, tells the MIG slices of one GPU apart. */
static bool read_uuid(int handle, CuAbiUuid *uuid, GError **error) {
    if (cu_abi.cuDeviceGetUuid_v2)
        return CU_CALL(error, cuDeviceGetUuid_v2, uuid, handle);
    return CU_CALL(error, cuDeviceGetUuid, uuid, handle);
}

bool cu_device_describe(int index, CuDevice *device, GError **error) {
    int handle = 0;
    int major = 0;
    int minor = 0;
    CuAbiUuid uuid;
    if (!CU_CALL(error, cuDeviceGet, &handle, index) ||
        !CU_CALL(error, cuDeviceGetName, device->name, sizeof device->name, handle) ||
        !CU_CALL(error, cuDeviceGetPCIBusId, device->bus, sizeof device->bus, handle) ||
        !read_uuid(handle, &uuid, error) ||
        !CU_CALL(error, cuDeviceGetAttribute, &device->cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                 handle) ||
        !CU_CALL(error, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle) ||
        !CU_CALL(error, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle))
        return false;
    device->index = index;
    device->arch = 10 * major + minor;
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        g_snprintf(device->uuid + 2 * i, 3, "%02x", uuid.bytes[i]);
    return true;
}
