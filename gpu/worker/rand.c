/* cuRAND: fills a buffer, and is checked by the first four moments. */
#include "gpu/worker/task.h"

#include <math.h>

enum { MOMENTS = 4, WINDOW = 2048, MOST_STANDARD_ERRORS = 6, MOST_LANES = 2, TRIAL_MS = 4 };

/* In the order of CU_GENERATORS. */
static const int generators[] = {CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_XORWOW,
                                 CURAND_RNG_PSEUDO_MRG32K3A,      CURAND_RNG_PSEUDO_MTGP32,
                                 CURAND_RNG_PSEUDO_MT19937,       CURAND_RNG_QUASI_SOBOL32};

/* The mean of x to each power. The variance of one power's mean needs twice that power. */
static const double true_moments[][2 * MOMENTS + 1] = {
    [CU_DISTRIBUTION_UNIFORM] = {1, 1. / 2, 1. / 3, 1. / 4, 1. / 5, 1. / 6, 1. / 7, 1. / 8, 1. / 9},
    [CU_DISTRIBUTION_NORMAL] = {1, 0, 1, 0, 3, 0, 15, 0, 105},
};

typedef struct {
    void *generators[MOST_LANES];
    void *streams[MOST_LANES];
    guint lanes; /* how many generators share the output, side by side */
    bool is_dynamic;
    CuArray output;
} State;

static bool add_generator(CuTask *task, GError **error) {
    State *state = task->state;
    const int type = generators[task->which.choice[CU_KNOB_GENERATOR]];
    void **generator = &state->generators[state->lanes++];
    if (!CU_CALL(error, curandCreateGenerator, generator, type))
        return false;
    /* Dynamic ordering suits the launch to the GPU. Some generators and older releases refuse it. */
    state->is_dynamic = cu_abi.curandSetGeneratorOrdering(*generator, CURAND_ORDERING_PSEUDO_DYNAMIC) == 0;
    return type == CURAND_RNG_QUASI_SOBOL32 ||
           CU_CALL(error, curandSetPseudoRandomGeneratorSeed, *generator, g_random_int());
}

static bool time_trial(CuTask *task, CuFigure *figure, GError **error) {
    return cu_task_calibrate(task, error) && cu_task_measure(task, TRIAL_MS, figure, error);
}

/* cuRAND starts only half the threads that the GPU can hold, which is too few to fill the fastest memory. Two
   generators on two streams start them all, and stay if they are faster. */
static bool try_two_lanes(CuTask *task, GError **error) {
    State *state = task->state;
    CuFigure alone;
    CuFigure together;
    if (!time_trial(task, &alone, error) || !add_generator(task, error))
        return false;
    for (guint lane = 0; lane < MOST_LANES; lane++)
        if (!CU_CALL(error, cudaStreamCreate, &state->streams[lane]) ||
            !CU_CALL(error, curandSetStream, state->generators[lane], state->streams[lane]))
            return false;
    if (!time_trial(task, &together, error))
        return false;
    if (together.median > alone.median)
        return true;
    state->lanes = 1;
    return CU_CALL(error, curandSetStream, state->generators[0], NULL);
}

static bool prepare(CuTask *task, GError **error) {
    State *state = task->state;
    if (!cu_task_array(task, &state->output, task->buffer_bytes / cu_precision_bytes(task->precision),
                       error) ||
        !add_generator(task, error))
        return false;
    task->bytes = (double)cu_array_bytes(&state->output);
    task->operations = (double)state->output.count;
    /* The others wait for their arithmetic, and not for the memory. */
    task->bound.passes =
        generators[task->which.choice[CU_KNOB_GENERATOR]] == CURAND_RNG_PSEUDO_PHILOX4_32_10 &&
        task->precision == CU_PRECISION_SINGLE &&
        task->which.choice[CU_KNOB_DISTRIBUTION] == CU_DISTRIBUTION_UNIFORM;
    if (task->bound.passes && !try_two_lanes(task, error))
        return false;
    g_snprintf(task->method, sizeof task->method, "%s ordering%s", state->is_dynamic ? "dynamic" : "default",
               state->lanes > 1 ? ", two streams" : "");
    return true;
}

static bool launch_lane(CuTask *task, guint lane, GError **error) {
    const State *state = task->state;
    void *generator = state->generators[lane];
    void *output = (char *)state->output.data + cu_array_bytes(&state->output) / state->lanes * lane;
    const size_t count = state->output.count / state->lanes;
    const bool is_double = task->precision == CU_PRECISION_DOUBLE;
    const bool is_uniform = task->which.choice[CU_KNOB_DISTRIBUTION] == CU_DISTRIBUTION_UNIFORM;
    if (is_uniform && is_double)
        return CU_CALL(error, curandGenerateUniformDouble, generator, output, count);
    if (is_uniform)
        return CU_CALL(error, curandGenerateUniform, generator, output, count);
    if (is_double)
        return CU_CALL(error, curandGenerateNormalDouble, generator, output, count, 0, 1);
    return CU_CALL(error, curandGenerateNormal, generator, output, count, 0, 1);
}

/* The events and the copies use the default stream, which waits for these and makes them wait. */
static bool launch(CuTask *task, GError **error) {
    for (guint lane = 0; lane < ((const State *)task->state)->lanes; lane++)
        if (!launch_lane(task, lane, error))
            return false;
    return true;
}

static void add_powers(size_t index G_GNUC_UNUSED, double value, void *data) {
    double *sums = data;
    double power = 1;
    for (int order = 0; order <= MOMENTS; order++, power *= value)
        sums[order] += power;
}

static bool verify(CuTask *task, GError **error) {
    const State *state = task->state;
    const double *expected = true_moments[task->which.choice[CU_KNOB_DISTRIBUTION]];
    double sums[MOMENTS + 1] = {0};
    double worst = 0;
    if (!cu_array_poison(&state->output, error) || !launch(task, error) ||
        !cu_array_sample(&state->output, WINDOW, add_powers, sums, error))
        return false;
    for (size_t order = 1; order <= MOMENTS; order++) {
        const double moment = sums[order] / sums[0];
        const double errors = fabs(moment - expected[order]) /
                              sqrt((expected[2 * order] - expected[order] * expected[order]) / sums[0]);
        if (!(errors <= MOST_STANDARD_ERRORS))
            return cu_gpu_fail(error, CU_CODE_WRONG_RESULT,
                               "the random numbers are wrong: moment %zu is %.4f instead of %.4f", order,
                               moment, expected[order]);
        worst = MAX(worst, errors);
    }
    g_snprintf(task->check, sizeof task->check, "four moments within %.1f standard errors", worst);
    return true;
}

static void release(CuTask *task) {
    State *state = task->state;
    for (guint lane = 0; lane < MOST_LANES; lane++) {
        g_clear_pointer(&state->generators[lane], cu_abi.curandDestroyGenerator);
        g_clear_pointer(&state->streams[lane], cu_abi.cudaStreamDestroy);
    }
}

const CuTaskKind cu_task_rand = {CU_LIBRARY_RAND, sizeof(State), prepare, launch, verify, release};
