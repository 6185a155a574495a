#include "tests/support/gpu/fake.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static double clock_ms;
int fake_device;
bool fake_has_context;
int fake_timings;

double fake_number(const char *variable, double usual) {
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : usual;
}

double fake_number_of(const char *variable, int gpu, double usual) {
    const char *text = getenv(variable);
    for (; text && gpu > 0 && strchr(text, ','); gpu--)
        text = strchr(text, ',') + 1;
    return text ? strtod(text, NULL) : usual;
}

static const char *fault_of(const char *function) {
    char word[96];
    snprintf(word, sizeof word, "%s:", function);
    const char *faults = getenv("FAKE_GPU_FAULT");
    const char *found = faults ? strstr(faults, word) : NULL;
    return found ? found + strlen(word) : "";
}

bool fake_has_fault(const char *function, const char *what) {
    return strncmp(fault_of(function), what, strlen(what)) == 0;
}

int fake_status(const char *function) {
    if (fake_has_fault(function, "crash")) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (fake_has_fault(function, "hang"))
        pause();
    return (int)strtol(fault_of(function), NULL, 10);
}

bool fake_has_changed(void) {
    return fake_timings >= fake_number("FAKE_GPU_CHANGE_AT", 1e9);
}

/* Slow, so that one launch fills a sample and the CPU has little to do. */
void fake_spend(double bytes, double share_of_rate) {
    if (fake_has_changed())
        share_of_rate *= fake_number("FAKE_GPU_LATER_RATE", 1);
    clock_ms += bytes / (0.1e6 * fake_number_of("FAKE_GPU_RATE", fake_device, 1) * share_of_rate);
}

double fake_milliseconds(void) {
    return clock_ms;
}

int cuInit(unsigned flags) {
    FAKE_ENTER();
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return flags || (visible && (!*visible || *visible == '-')) ? cudaErrorNoDevice : 0;
}

int cuDriverGetVersion(int *version) {
    *version = (int)fake_number("FAKE_GPU_CUDA", 13000);
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = (int)fake_number("FAKE_GPU_COUNT", 1);
    return 0;
}

int cuDeviceGet(int *device, int index) {
    *device = index;
    return fake_number_of("FAKE_GPU_LOST", index, 0) ? NVML_ERROR_UNKNOWN : 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    const char *given = getenv("FAKE_GPU_NAME");
    snprintf(name, (size_t)size, "%s %c", given ? given : "Fake GPU",
             getenv("FAKE_GPU_ALIKE") ? 'A' : 'A' + device);
    return 0;
}

int cuDeviceGetUuid(CuAbiUuid *uuid, int device) {
    memset(uuid, (int)fake_number("FAKE_GPU_UUID", 0x11) + device, sizeof *uuid);
    return 0;
}

int cuDeviceGetUuid_v2(CuAbiUuid *uuid, int device) {
    cuDeviceGetUuid(uuid, device);
    uuid->bytes[0] += (unsigned char)fake_number("FAKE_GPU_SLICE", 0);
    return 0;
}

int cuDeviceGetPCIBusId(char *bus, int size, int device) {
    snprintf(bus, (size_t)size, "0000:0%d:00.0", device);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int arch = (int)fake_number("FAKE_GPU_ARCH", 90);
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? arch / 10 : arch % 10;
    if (attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)
        *value = (int)fake_number("FAKE_GPU_CACHE", 65536);
    return device < 0;
}
