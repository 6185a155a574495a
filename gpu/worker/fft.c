/* cuFFT: a batch of transforms, out of place, checked against direct sums and by the way back. */
#include "gpu/worker/task.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_RANK = 3,
    REFERENCE_TERMS = 1 << 19,
    LEAST_BINS = 4,
    MOST_BINS = 256,
    MOST_PASSES = 4,
    MOST_STREAMED_BYTES = 64 * 1024
};
typedef enum { FORWARD, INVERSE, DIRECTIONS } Direction;

/* By precision, by whether the signal is real, and by direction. */
static const int plan_types[2][2][DIRECTIONS] = {{{CUFFT_C2C, CUFFT_C2C}, {CUFFT_R2C, CUFFT_C2R}},
                                                 {{CUFFT_Z2Z, CUFFT_Z2Z}, {CUFFT_D2Z, CUFFT_Z2D}}};

typedef struct {
    int rank;
    size_t side; /* a power of two, the same along every axis */
    size_t points;
    size_t last_bins; /* along the last axis, of which a real signal's spectrum has only half */
    size_t bins;
    size_t batch;
    bool is_real;
    int plans[DIRECTIONS];
    int plan_count;
    CuArray signal;
    CuArray spectrum;
    CuArray echo; /* the signal after its round trip */
} State;

static void read_shape(State *state, CuCase which) {
    g_auto(GStrv) sides = g_strsplit(cu_case_choice(which, CU_KNOB_SIZE).text, "x", MOST_RANK);
    state->is_real = which.choice[CU_KNOB_TRANSFORM] != CU_TRANSFORM_C2C;
    state->rank = (int)g_strv_length(sides);
    state->side = state->points = g_ascii_strtoull(sides[0], NULL, 10);
    state->last_bins = state->bins = state->is_real ? state->side / 2 + 1 : state->side;
    for (int axis = 1; axis < state->rank; axis++) {
        state->points *= state->side;
        state->bins *= state->side;
    }
}

static bool make_plans(CuTask *task, GError **error) {
    State *state = task->state;
    int sides[MOST_RANK] = {(int)state->side, (int)state->side, (int)state->side};
    /* A complex plan goes both ways. */
    for (; state->plan_count < (state->is_real ? DIRECTIONS : 1); state->plan_count++)
        if (!CU_CALL(error, cufftPlanMany, &state->plans[state->plan_count], state->rank, sides, NULL, 1, 0,
                     NULL, 1, 0, plan_types[task->precision][state->is_real][state->plan_count],
                     (int)state->batch))
            return false;
    return true;
}

static bool go_forward(CuTask *task, GError **error) {
    const State *state = task->state;
    return CU_CALL(error, cufftXtExec, state->plans[FORWARD], state->signal.data, state->spectrum.data,
                   CUFFT_FORWARD);
}

static bool go_back(CuTask *task, GError **error) {
    const State *state = task->state;
    return CU_CALL(error, cufftXtExec, state->plans[state->plan_count - 1], state->spectrum.data,
                   state->echo.data, CUFFT_INVERSE);
}

static bool launch(CuTask *task, GError **error) {
    if (task->which.choice[CU_KNOB_TRANSFORM] == CU_TRANSFORM_C2R)
        return go_back(task, error);
    return go_forward(task, error);
}

/* 0 where the memory is not what limits a transform: many kernels work piece by piece within the cache, and a
   large transform in one kernel fills a multiprocessor, which then cannot load and compute at once. */
static guint passes_of(const CuTask *task, size_t kernels) {
    const State *state = task->state;
    const bool is_large = cu_array_bytes(&state->signal) / state->batch > MOST_STREAMED_BYTES;
    return kernels > MOST_PASSES || (kernels == 1 && is_large) ? 0 : (guint)kernels;
}

/* Each of cuFFT's kernels reads and writes all the data. They are counted by recording a launch, which does
   not run it. The count stays 0 if this release cannot be recorded. */
static bool count_passes(CuTask *task, GError **error) {
    const State *state = task->state;
    const int plan =
        state->plans[task->which.choice[CU_KNOB_TRANSFORM] == CU_TRANSFORM_C2R ? INVERSE : FORWARD];
    void *stream = NULL;
    void *graph = NULL;
    size_t kernels = 0;
    if (!CU_CALL(error, cudaStreamCreate, &stream))
        return false;
    if (cu_abi.cufftSetStream(plan, stream) == 0 &&
        cu_abi.cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) == 0) {
        const bool launched = launch(task, NULL);
        if (cu_abi.cudaStreamEndCapture(stream, &graph) == 0 && launched &&
            cu_abi.cudaGraphGetNodes(graph, NULL, &kernels) == 0)
            task->bound.passes = passes_of(task, kernels);
    }
    if (graph)
        cu_abi.cudaGraphDestroy(graph);
    const bool restored = CU_CALL(error, cufftSetStream, plan, NULL);
    cu_abi.cudaStreamDestroy(stream);
    return restored;
}

static bool prepare(CuTask *task, GError **error) {
    State *state = task->state;
    read_shape(state, task->which);
    const size_t numbers = state->points * (state->is_real ? 1 : 2);
    state->batch = task->buffer_bytes / cu_precision_bytes(task->precision) / numbers;
    if (state->batch == 0)
        return cu_gpu_fail(error, CU_CODE_OUT_OF_MEMORY,
                           "one transform of this size is more than the free memory allows");
    if (!cu_task_array(task, &state->signal, state->batch * numbers, error) ||
        !cu_task_array(task, &state->spectrum, state->batch * state->bins * 2, error) ||
        !cu_task_array(task, &state->echo, state->signal.count, error))
        return false;
    task->bytes = (double)(cu_array_bytes(&state->signal) + cu_array_bytes(&state->spectrum));
    /* The customary count: 5 N log2 N, and half of that for a real signal. */
    task->operations = 2.5 * (double)state->signal.count * log2((double)state->points);
    /* cuFFT's C2R may overwrite its input. */
    task->restore = task->which.choice[CU_KNOB_TRANSFORM] == CU_TRANSFORM_C2R ? go_forward : NULL;
    g_snprintf(task->method, sizeof task->method, "batch of %zu", state->batch);
    return cu_array_randomise(&state->signal, error) && make_plans(task, error) && count_passes(task, error);
}

/* One bin of one transform, summed in double precision straight from the definition. */
static double complex direct_sum(const State *state, const double complex *roots, size_t transform,
                                 size_t bin) {
    const size_t outer = bin / state->last_bins;
    const guint bits = g_bit_storage(state->side) - 1;
    /* Phases are taken modulo the side, so what a factor holds of the outer axes drops out. */
    const size_t frequency[MOST_RANK] = {bin % state->last_bins, outer, outer >> bits};
    double complex sum = 0;
    for (size_t point = 0; point < state->points; point++) {
        const size_t at = transform * state->points + point;
        const size_t phase =
            frequency[0] * point + frequency[1] * (point >> bits) + frequency[2] * (point >> 2 * bits);
        const double complex value = state->is_real
                                         ? cu_array_random_at(at)
                                         : cu_array_random_at(2 * at) + I * cu_array_random_at(2 * at + 1);
        sum += value * roots[phase & (state->side - 1)];
    }
    return sum;
}

/* Random bins, of transforms spread from the first of the batch to the last. */
static bool compare_spectrum(const State *state, CuResidual *residual, GError **error) {
    g_autofree double complex *roots = g_new(double complex, state->side);
    for (size_t i = 0; i < state->side; i++)
        roots[i] = cexp(-2 * G_PI * I * (double)i / (double)state->side);
    const size_t count = CLAMP(REFERENCE_TERMS / state->points, LEAST_BINS, MOST_BINS);
    for (size_t i = 0; i < count; i++) {
        const size_t transform = i * (state->batch - 1) / (count - 1);
        const size_t bin = (size_t)g_random_int_range(0, (gint32)state->bins);
        const double complex expected = direct_sum(state, roots, transform, bin);
        double found[2];
        if (!cu_array_read(&state->spectrum, 2 * (transform * state->bins + bin), 2, found, error))
            return false;
        cu_residual_add(residual, found[0], creal(expected));
        cu_residual_add(residual, found[1], cimag(expected));
    }
    return true;
}

/* cuFFT does not normalise. */
static double echo_at(size_t index, const void *state) {
    return cu_array_random_at(index) * (double)((const State *)state)->points;
}

static bool verify(CuTask *task, GError **error) {
    const State *state = task->state;
    CuResidual spectrum = {0};
    CuResidual echo = {0};
    if (!cu_array_poison(&state->spectrum, error) || !cu_array_poison(&state->echo, error) ||
        !go_forward(task, error) || !compare_spectrum(state, &spectrum, error) ||
        !cu_residual_check(spectrum, task->precision, "the spectrum", error) || !go_back(task, error) ||
        !cu_array_compare(&state->echo, CU_USUAL_WINDOW, echo_at, state, &echo, error))
        return false;
    g_snprintf(task->check, sizeof task->check, "error %.0e to the CPU, %.0e by round trip",
               cu_residual_size(spectrum), cu_residual_size(echo));
    return cu_residual_check(echo, task->precision, "the round trip", error);
}

static void release(CuTask *task) {
    const State *state = task->state;
    for (int i = 0; i < state->plan_count; i++)
        cu_abi.cufftDestroy(state->plans[i]);
}

const CuTaskKind cu_task_fft = {CU_LIBRARY_FFT, sizeof(State), prepare, launch, verify, release};
