/* Copies between the GPU and pinned memory of the host, and from this GPU to the next. */
#include "gpu/worker/task.h"

#include <string.h>

enum { TRANSFERS_IN_BUFFER = 16 };

typedef struct {
    CuArray here;
    CuArray there; /* on the host, or on the other GPU */
    void *pinned;
    int peer;
} State;

static CuDirection direction_of(const CuTask *task) {
    return task->which.choice[CU_KNOB_DIRECTION];
}

static bool prepare_peer(CuTask *task, GError **error) {
    State *state = task->state;
    const int own = task->device->index;
    int count = 0;
    int is_direct = 0;
    if (!CU_CALL(error, cuDeviceGetCount, &count))
        return false;
    if (count < 2)
        return cu_gpu_fail(error, CU_CODE_NOT_SUPPORTED, "there is no second GPU");
    state->peer = (own + 1) % count;
    const bool allocated = CU_CALL(NULL, cudaSetDevice, state->peer) &&
                           cu_task_allocate(task, &state->there.data, cu_array_bytes(&state->there), NULL);
    if (!CU_CALL(error, cudaSetDevice, own))
        return false;
    /* What is wrong with the other GPU belongs in its own row. */
    if (!allocated)
        return cu_gpu_fail(error, CU_CODE_NOT_SUPPORTED, "GPU %d has no memory to give", state->peer);
    if (!CU_CALL(error, cudaDeviceCanAccessPeer, &is_direct, own, state->peer))
        return false;
    const int status = is_direct ? cu_abi.cudaDeviceEnablePeerAccess(state->peer, 0) : 0;
    g_snprintf(task->method, sizeof task->method, "to GPU %d, %s", state->peer,
               is_direct ? "direct" : "through the host");
    return status == cudaErrorPeerAccessAlreadyEnabled ||
           cu_library_check(CU_LIBRARY_RUNTIME, "cudaDeviceEnablePeerAccess", status, error);
}

static bool prepare_host(CuTask *task, GError **error) {
    State *state = task->state;
    if (!CU_CALL(error, cudaMallocHost, &state->pinned, cu_array_bytes(&state->there)))
        return false;
    state->there.data = state->pinned;
    g_strlcpy(task->method, "pinned memory", sizeof task->method);
    return true;
}

static bool prepare(CuTask *task, GError **error) {
    State *state = task->state;
    const size_t bytes = task->buffer_bytes / TRANSFERS_IN_BUFFER;
    task->bytes = (double)bytes;
    state->there = (CuArray){NULL, bytes / sizeof(float), task->precision};
    if (!(direction_of(task) == CU_DIRECTION_PEER ? prepare_peer : prepare_host)(task, error) ||
        !cu_task_array(task, &state->here, state->there.count, error) ||
        !cu_array_randomise(&state->here, error))
        return false;
    return direction_of(task) != CU_DIRECTION_TO_GPU ||
           CU_CALL(error, cudaMemcpy, state->there.data, state->here.data, bytes, cudaMemcpyDefault);
}

static bool launch(CuTask *task, GError **error) {
    const State *state = task->state;
    const size_t bytes = cu_array_bytes(&state->here);
    if (direction_of(task) == CU_DIRECTION_TO_GPU)
        return CU_CALL(error, cudaMemcpyAsync, state->here.data, state->there.data, bytes, cudaMemcpyDefault,
                       NULL);
    return CU_CALL(error, cudaMemcpyAsync, state->there.data, state->here.data, bytes, cudaMemcpyDefault,
                   NULL);
}

static bool synchronise(GError **error) {
    return cu_library_check(CU_LIBRARY_RUNTIME, "cudaDeviceSynchronize", cu_abi.cudaDeviceSynchronize(),
                            error);
}

static bool poison_target(const CuTask *task, GError **error) {
    const State *state = task->state;
    if (direction_of(task) == CU_DIRECTION_TO_GPU)
        return cu_array_poison(&state->here, error);
    if (direction_of(task) == CU_DIRECTION_TO_HOST) {
        memset(state->pinned, CU_POISON_BYTE, cu_array_bytes(&state->there));
        return true;
    }
    const bool poisoned = CU_CALL(error, cudaSetDevice, state->peer) &&
                          cu_array_poison(&state->there, error) && synchronise(error);
    return CU_CALL(poisoned ? error : NULL, cudaSetDevice, task->device->index) && poisoned;
}

static double sent_at(size_t index, const void *data G_GNUC_UNUSED) {
    return cu_array_random_at(index);
}

static bool verify(CuTask *task, GError **error) {
    const State *state = task->state;
    const CuArray *target = direction_of(task) == CU_DIRECTION_TO_GPU ? &state->here : &state->there;
    CuResidual residual = {0};
    g_strlcpy(task->check, "arrived unchanged", sizeof task->check);
    return poison_target(task, error) && launch(task, error) && synchronise(error) &&
           cu_array_compare(target, CU_USUAL_WINDOW, sent_at, NULL, &residual, error) &&
           cu_residual_check(residual, CU_PRECISION_DOUBLE, "the copy", error);
}

static void release(CuTask *task) {
    g_clear_pointer(&((State *)task->state)->pinned, cu_abi.cudaFreeHost);
}

const CuTaskKind cu_task_transfer = {CU_LIBRARY_RUNTIME, sizeof(State), prepare, launch, verify, release};
