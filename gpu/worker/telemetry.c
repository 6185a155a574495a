#include "gpu/worker/telemetry.h"

enum { MIB = 1024 * 1024, MILLIWATTS = 1000 };

void *cu_telemetry_open(const json_t *paths, const CuDevice *device) {
    /* By its bus, because NVML numbers the GPUs in another order and ignores CUDA_VISIBLE_DEVICES. */
    void *handle = NULL;
    const bool found = cu_library_open(CU_LIBRARY_NVML, paths, NULL) && cu_abi.nvmlInit_v2() == 0 &&
                       cu_abi.nvmlDeviceGetHandleByPciBusId_v2(device->bus, &handle) == 0;
    return found ? handle : NULL;
}

static double read_sensor(int (*ask)(void *, int, unsigned *), void *handle, int sensor) {
    unsigned value = 0;
    return ask(handle, sensor, &value) == 0 ? (double)value : -1;
}

static double read_watts(int (*ask)(void *, unsigned *), void *handle) {
    unsigned value = 0;
    return ask(handle, &value) == 0 ? (double)value / MILLIWATTS : -1;
}

static double read_utilisation(void *handle) {
    CuAbiUtilisation rates;
    return cu_abi.nvmlDeviceGetUtilizationRates(handle, &rates) == 0 ? (double)rates.gpu : -1;
}

CuReading cu_telemetry_read(void *handle, const CuDevice *device) {
    CuReading reading = cu_reading_unknown();
    g_strlcpy(reading.name, device->name, sizeof reading.name);
    if (!handle)
        return reading;
    double *values = reading.values;
    CuAbiMemory memory;
    unsigned long long reasons = 0;
    if (cu_abi.nvmlDeviceGetMemoryInfo(handle, &memory) == 0) {
        values[CU_METRIC_MEMORY_USED] = (double)memory.used / MIB;
        values[CU_METRIC_MEMORY_TOTAL] = (double)memory.total / MIB;
    }
    if (cu_abi.nvmlDeviceGetCurrentClocksThrottleReasons(handle, &reasons) == 0)
        values[CU_METRIC_THROTTLE] = (double)reasons;
    values[CU_METRIC_UTILISATION] = read_utilisation(handle);
    values[CU_METRIC_TEMPERATURE] =
        read_sensor(cu_abi.nvmlDeviceGetTemperature, handle, NVML_TEMPERATURE_GPU);
    values[CU_METRIC_POWER] = read_watts(cu_abi.nvmlDeviceGetPowerUsage, handle);
    values[CU_METRIC_POWER_LIMIT] = read_watts(cu_abi.nvmlDeviceGetEnforcedPowerLimit, handle);
    values[CU_METRIC_SM_CLOCK] = read_sensor(cu_abi.nvmlDeviceGetClockInfo, handle, NVML_CLOCK_SM);
    values[CU_METRIC_MEMORY_CLOCK] = read_sensor(cu_abi.nvmlDeviceGetClockInfo, handle, NVML_CLOCK_MEM);
    return reading;
}

/* Asked to list the processes into no room at all, NVML succeeds only if there is none. */
static bool has_no_process(int (*ask)(void *, unsigned *, void *), void *handle) {
    unsigned room = 0;
    return ask && ask(handle, &room, NULL) == 0 && room == 0;
}

bool cu_telemetry_is_busy(void *handle) {
    /* Utilisation alone lags by up to a second, and would blame a program that has just ended. */
    return handle && read_utilisation(handle) >= CU_BUSY_PERCENT &&
           !(has_no_process(cu_abi.nvmlDeviceGetComputeRunningProcesses_v3, handle) &&
             has_no_process(cu_abi.nvmlDeviceGetGraphicsRunningProcesses_v3, handle));
}
