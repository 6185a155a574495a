#include "tests/support/gpu/fake.h"

enum { INSUFFICIENT_SIZE = 7 };
static int gpus[10];

int nvmlInit_v2(void) {
    return fake_status(__func__);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, void **handle) {
    *handle = &gpus[bus[strlen("0000:0")] - '0'];
    return 0;
}

int nvmlDeviceGetUtilizationRates(void *handle, CuAbiUtilisation *rates) {
    *rates = (CuAbiUtilisation){(unsigned)fake_number("FAKE_GPU_UTILISATION", 3), 0};
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetMemoryInfo(void *handle, CuAbiMemory *memory) {
    *memory = (CuAbiMemory){8ULL << 30, 6ULL << 30, 2ULL << 30};
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetTemperature(void *handle, int sensor, unsigned *degrees) {
    *degrees = 41 + (unsigned)((int *)handle - gpus);
    return sensor == NVML_TEMPERATURE_GPU ? fake_status(__func__) : 1;
}

int nvmlDeviceGetPowerUsage(void *handle, unsigned *milliwatts) {
    *milliwatts = 123000;
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetEnforcedPowerLimit(void *handle, unsigned *milliwatts) {
    *milliwatts = 300000;
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetClockInfo(void *handle, int clock, unsigned *megahertz) {
    *megahertz = clock == NVML_CLOCK_SM ? 1500 : 2600;
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, unsigned long long *reasons) {
    *reasons = nvmlClocksThrottleReasonSwPowerCap;
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *handle, unsigned *count, void *list) {
    *count = (unsigned)fake_number("FAKE_GPU_PROCESSES", 0);
    return handle && !list && *count ? INSUFFICIENT_SIZE : 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *handle, unsigned *count, void *list) {
    *count = 0;
    return !handle || list;
}
