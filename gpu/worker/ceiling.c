/* The ceilings: how fast the GPU copies its memory, and how fast it fills it. */
#include "gpu/worker/task.h"

#include <string.h>

enum { FILL_BYTE = 0x3d };

typedef struct {
    CuArray source;
    CuArray target;
} State;

static bool prepare_fill(CuTask *task, GError **error) {
    task->bytes = (double)task->buffer_bytes;
    return cu_task_array(task, &((State *)task->state)->target, task->buffer_bytes / sizeof(float), error);
}

static bool prepare_copy(CuTask *task, GError **error) {
    State *state = task->state;
    if (!prepare_fill(task, error) || !cu_task_array(task, &state->source, state->target.count, error))
        return false;
    task->bytes *= 2;
    return cu_array_randomise(&state->source, error);
}

static bool launch_fill(CuTask *task, GError **error) {
    const State *state = task->state;
    return CU_CALL(error, cudaMemsetAsync, state->target.data, FILL_BYTE, task->buffer_bytes, NULL);
}

static bool launch_copy(CuTask *task, GError **error) {
    const State *state = task->state;
    return CU_CALL(error, cudaMemcpyAsync, state->target.data, state->source.data, task->buffer_bytes,
                   cudaMemcpyDeviceToDevice, NULL);
}

static double expected_at(size_t index, const void *data) {
    float filled = 0;
    memset(&filled, FILL_BYTE, sizeof filled);
    return ((const State *)data)->source.data ? cu_array_random_at(index) : filled;
}

static bool verify(CuTask *task, GError **error) {
    const State *state = task->state;
    CuResidual residual = {0};
    return cu_array_poison(&state->target, error) && task->kind->launch(task, error) &&
           cu_array_compare(&state->target, CU_USUAL_WINDOW, expected_at, state, &residual, error) &&
           cu_residual_check(residual, CU_PRECISION_DOUBLE, "the GPU's memory", error);
}

const CuTaskKind cu_task_fill = {CU_LIBRARY_RUNTIME, sizeof(State), prepare_fill, launch_fill, verify, NULL};
const CuTaskKind cu_task_copy = {CU_LIBRARY_RUNTIME, sizeof(State), prepare_copy, launch_copy, verify, NULL};
