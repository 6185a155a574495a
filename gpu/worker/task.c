#include "gpu/worker/task.h"

#include <math.h>

enum { MOST_LAUNCHES = 64 };

/* An event costs a few microseconds. */
static const double least_sample_ms = 1;

static void free_on_gpu(void *memory) {
    cu_abi.cudaFree(memory);
}

CuTask *cu_task_new(const CuTaskKind *kind, const CuDevice *device, CuCase which, size_t buffer_bytes,
                    GError **error) {
    g_autoptr(CuTask) task = g_new(CuTask, 1);
    *task = (CuTask){.kind = kind,
                     .device = device,
                     .which = which,
                     .precision = which.choice[CU_KNOB_PRECISION],
                     .buffer_bytes = buffer_bytes,
                     .state = g_malloc0(kind->state_size),
                     .allocations = g_ptr_array_new_with_free_func(free_on_gpu)};
    const bool ready =
        kind->prepare(task, error) && kind->verify(task, error) && cu_task_calibrate(task, error);
    return ready ? g_steal_pointer(&task) : NULL;
}

void cu_task_free(CuTask *task) {
    if (task->kind->release)
        task->kind->release(task);
    g_ptr_array_unref(task->allocations);
    g_free(task->state);
    g_free(task);
}

bool cu_task_allocate(CuTask *task, void **memory, size_t bytes, GError **error) {
    if (!CU_CALL(error, cudaMalloc, memory, MAX(bytes, 1)))
        return false;
    g_ptr_array_add(task->allocations, *memory);
    return true;
}

bool cu_task_array(CuTask *task, CuArray *array, size_t count, GError **error) {
    *array = (CuArray){NULL, count, task->precision};
    return cu_task_allocate(task, &array->data, cu_array_bytes(array), error);
}

static bool record(void **event, GError **error) {
    return (*event || CU_CALL(error, cudaEventCreate, event)) &&
           CU_CALL(error, cudaEventRecord, *event, NULL);
}

static bool queue_sample(CuTask *task, void *events[2], GError **error) {
    if ((task->restore && !task->restore(task, error)) || !record(&events[0], error))
        return false;
    for (guint i = 0; i < task->launches; i++)
        if (!task->kind->launch(task, error))
            return false;
    return record(&events[1], error);
}

/* All are queued behind one that is not counted, so that the GPU never waits for the CPU within a sample. */
static bool time_samples(CuTask *task, guint count, double *milliseconds, GError **error) {
    static void *events[CU_MOST_SAMPLES + 1][2];
    for (guint i = 0; i <= count; i++)
        if (!queue_sample(task, events[i], error))
            return false;
    if (!cu_library_check(CU_LIBRARY_RUNTIME, "cudaDeviceSynchronize", cu_abi.cudaDeviceSynchronize(), error))
        return false;
    for (guint i = 0; i < count; i++) {
        float elapsed = 0;
        if (!CU_CALL(error, cudaEventElapsedTime, &elapsed, events[i + 1][0], events[i + 1][1]))
            return false;
        if (!(elapsed > 0))
            return cu_gpu_fail(error, CU_CODE_CALL_FAILED, "the GPU's events say that the work took no time");
        milliseconds[i] = elapsed;
    }
    return true;
}

bool cu_task_calibrate(CuTask *task, GError **error) {
    double launch_ms = 0;
    task->launches = 1;
    if (!time_samples(task, 1, &launch_ms, error))
        return false;
    task->launches = task->restore ? 1 : (guint)MIN(ceil(least_sample_ms / launch_ms), MOST_LAUNCHES);
    task->sample_ms = launch_ms * (task->restore ? 2 : task->launches);
    return true;
}

bool cu_task_measure(CuTask *task, double milliseconds, CuFigure *figure, GError **error) {
    const guint count = (guint)CLAMP(milliseconds / task->sample_ms - 1, 1, CU_MOST_SAMPLES);
    double samples[CU_MOST_SAMPLES];
    if (!time_samples(task, count, samples, error))
        return false;
    for (guint i = 0; i < count; i++)
        samples[i] = task->bytes * task->launches / samples[i] / 1e6;
    *figure = cu_figure_of(samples, count);
    return true;
}
