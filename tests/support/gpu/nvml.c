#include "tests/support/gpu/fake.h"

#include <unistd.h>

static int gpus[10];

static int index_of(const void *handle) {
    return (int)((const int *)handle - gpus);
}

static unsigned number_of(const void *handle, const char *variable, double usual) {
    return (unsigned)fake_number_of(variable, index_of(handle), usual);
}

int nvmlInit_v2(void) {
    return fake_status(__func__);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, void **handle) {
    return nvmlDeviceGetHandleByIndex_v2((unsigned)(bus[strlen("0000:0")] - '0'), handle);
}

int nvmlDeviceGetUtilizationRates(void *handle, CuAbiUtilisation *rates) {
    *rates = (CuAbiUtilisation){(unsigned)fake_number("FAKE_GPU_UTILISATION", 3), 0};
    return handle ? fake_status(__func__) : 1;
}

int nvmlDeviceGetMemoryInfo(void *handle, CuAbiMemory *memory) {
    /* The last GPU falls off the bus once that file exists. */
    const char *tripwire = getenv("FAKE_GPU_FALL");
    if (tripwire && access(tripwire, F_OK) == 0 &&
        index_of(handle) + 1 == (int)fake_number("FAKE_GPU_COUNT", 1))
        return NVML_ERROR_GPU_IS_LOST;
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
    *reasons = number_of(handle, "FAKE_GPU_THROTTLE", nvmlClocksThrottleReasonSwPowerCap);
    return handle ? fake_status(__func__) : 1;
}

/* FAKE_GPU_USERS has words of the form GPU:PID:MIB:LOAD. Gives how many are on this GPU. */
static unsigned list_users(const void *handle, CuAbiProcess *processes, CuAbiLoad *loads) {
    char *at = getenv(fake_has_changed() ? "FAKE_GPU_LATER_USERS" : "FAKE_GPU_USERS");
    unsigned count = 0;
    while (at && *at) {
        unsigned long fields[4];
        for (int i = 0; i < 4; i++)
            fields[i] = strtoul(at + (i > 0), &at, 10);
        if ((int)fields[0] != index_of(handle))
            continue;
        if (processes)
            processes[count] = (CuAbiProcess){.pid = (unsigned)fields[1], .bytes = fields[2] << 20};
        if (loads)
            loads[count] = (CuAbiLoad){.pid = (unsigned)fields[1], .percent = (unsigned)fields[3]};
        count++;
    }
    return count;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *handle, unsigned *count, CuAbiProcess *list) {
    *count = list_users(handle, list, NULL);
    if (fake_has_context && list)
        list[(*count)++] = (CuAbiProcess){.pid = (unsigned)fake_number("FAKE_GPU_OWN_PID", getpid())};
    return !list && *count ? NVML_ERROR_INSUFFICIENT_SIZE : fake_status(__func__);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *handle, unsigned *count, CuAbiProcess *list) {
    *count = 0;
    return !handle || list;
}

int nvmlDeviceGetProcessUtilization(void *handle, CuAbiLoad *loads, unsigned *count,
                                    unsigned long long since) {
    *count = list_users(handle, NULL, loads);
    return since ? fake_status(__func__) : 1;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = (unsigned)fake_number("FAKE_GPU_COUNT", 1);
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **handle) {
    *handle = &gpus[index];
    return number_of(*handle, "FAKE_GPU_LOST", 0) ? NVML_ERROR_GPU_IS_LOST : 0;
}

int nvmlDeviceGetName(void *handle, char *name, unsigned size) {
    return cuDeviceGetName(name, (int)size, index_of(handle));
}

int nvmlDeviceGetPciInfo_v3(void *handle, CuAbiPci *pci) {
    return cuDeviceGetPCIBusId(pci->bus, sizeof pci->bus, index_of(handle));
}

int nvmlDeviceGetCurrPcieLinkGeneration(void *handle, unsigned *generation) {
    *generation = number_of(handle, "FAKE_GPU_GENERATION", 4);
    return 0;
}

int nvmlDeviceGetCurrPcieLinkWidth(void *handle, unsigned *width) {
    *width = number_of(handle, "FAKE_GPU_WIDTH", 16);
    return 0;
}

int nvmlDeviceGetMaxPcieLinkGeneration(void *handle, unsigned *generation) {
    *generation = 4;
    return !handle;
}

int nvmlDeviceGetMaxPcieLinkWidth(void *handle, unsigned *width) {
    *width = 16;
    return !handle;
}

int nvmlDeviceGetTotalEccErrors(void *handle, int type, int counter, unsigned long long *count) {
    *count = number_of(
        handle, type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? "FAKE_GPU_CORRECTED" : "FAKE_GPU_UNCORRECTED", 0);
    return counter != NVML_VOLATILE_ECC;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the prototype is NVIDIA's
int nvmlDeviceGetRetiredPages(void *handle, int cause, unsigned *count, unsigned long long *addresses) {
    *count = cause == NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR
                 ? number_of(handle, "FAKE_GPU_RETIRED", 0)
                 : 0;
    return *count && !addresses ? NVML_ERROR_INSUFFICIENT_SIZE : 0;
}

int nvmlDeviceGetRemappedRows(void *handle, unsigned *corrected, unsigned *uncorrected, unsigned *pending,
                              unsigned *failed) {
    *corrected = *pending = *failed = 0;
    *uncorrected = number_of(handle, "FAKE_GPU_REMAPPED", 0);
    return 0;
}
