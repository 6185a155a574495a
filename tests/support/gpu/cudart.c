#include "tests/support/gpu/fake.h"

#include <malloc.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 2 };

static double events[256];
static size_t event_count;
static size_t allocated;

static size_t capacity(void) {
    return (size_t)fake_number("FAKE_GPU_MIB", 16) << 20;
}

int cudaRuntimeGetVersion(int *version) {
    *version = 12060;
    return 0;
}

const char *cudaGetErrorString(int status) {
    return status ? "a fake error" : "no error";
}

int cudaSetDevice(int device) {
    fake_device = device;
    fake_has_context = true;
    return device < 0 ? cudaErrorInvalidDevice : fake_status(__func__);
}

int cudaSetDeviceFlags(unsigned flags) {
    return flags != cudaDeviceScheduleBlockingSync;
}

/* Fails once the file FAKE_GPU_TRIPWIRE exists, for faults in the middle of a live run. */
int cudaDeviceSynchronize(void) {
    fake_timings++;
    const char *tripwire = getenv("FAKE_GPU_TRIPWIRE");
    return tripwire && access(tripwire, F_OK) != 0 ? 0 : fake_status(__func__);
}

int cudaMemGetInfo(size_t *available, size_t *total) {
    *total = capacity();
    *available = capacity() - allocated;
    return 0;
}

int cudaMalloc(void **memory, size_t bytes) {
    FAKE_ENTER();
    if (allocated + bytes > capacity())
        return OUT_OF_MEMORY;
    *memory = calloc(1, bytes);
    allocated += malloc_usable_size(*memory);
    return 0;
}

int cudaFree(void *memory) {
    allocated -= malloc_usable_size(memory);
    free(memory);
    return 0;
}

int cudaMemcpy(void *target, const void *source, size_t bytes, int kind) {
    memcpy(target, source, bytes);
    fake_spend(kind == cudaMemcpyDeviceToDevice ? 2.0 * (double)bytes : 0, 1);
    return 0;
}

int cudaMemcpyAsync(void *target, const void *source, size_t bytes, int kind, void *stream) {
    /* A transfer, at a thirtieth of the rate. */
    if (kind == cudaMemcpyDefault)
        fake_spend((double)bytes, 1 / 30.0);
    return stream ? 1 : cudaMemcpy(target, source, fake_written(__func__, bytes), kind);
}

int cudaMemsetAsync(void *target, int byte, size_t bytes, void *stream) {
    memset(target, byte, bytes);
    fake_spend((double)bytes, 1.25);
    return stream != NULL;
}

int cudaEventCreate(void **event) {
    *event = &events[event_count++];
    return event_count == sizeof events / sizeof *events;
}

int cudaEventRecord(void *event, void *stream) {
    *(double *)event = fake_milliseconds();
    return stream != NULL;
}

int cudaEventElapsedTime(float *milliseconds, void *start, void *end) {
    *milliseconds = (float)(*(double *)end - *(double *)start);
    /* Every other sample waits for another program's turn. */
    static unsigned samples;
    if (samples++ % 2)
        *milliseconds *= (float)fake_number("FAKE_GPU_STUTTER", 1);
    return 0;
}

int cudaMallocHost(void **memory, size_t bytes) {
    *memory = calloc(1, bytes);
    return 0;
}

int cudaFreeHost(void *memory) {
    free(memory);
    return 0;
}

int cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    *can = (int)fake_number("FAKE_GPU_PEER", 1);
    return device == peer;
}

int cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    return flags || peer == fake_device;
}

int cudaStreamCreate(void **stream) {
    *stream = malloc(1);
    return 0;
}

int cudaStreamDestroy(void *stream) {
    free(stream);
    return 0;
}

int cudaStreamBeginCapture(void *stream, int mode) {
    return stream && mode == cudaStreamCaptureModeRelaxed ? fake_status(__func__) : 1;
}

int cudaStreamEndCapture(void *stream, void **graph) {
    *graph = stream;
    return 0;
}

int cudaGraphGetNodes(void *graph, void **nodes, size_t *count) {
    *count = (size_t)fake_number("FAKE_GPU_PASSES", 1);
    return !graph || nodes;
}

int cudaGraphDestroy(void *graph) {
    return !graph;
}
