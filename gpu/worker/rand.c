/* cuRAND: fills a buffer, and is checked by the first four moments. */
#include "gpu/worker/task.h"

#include <math.h>

enum { MOMENTS = 4, WINDOW = 2048, MOST_STANDARD_ERRORS = 6 };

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
    void *generator;
    CuArray output;
} State;

static bool prepare(CuTask *task, GError **error) {
    State *state = task->state;
    const int type = generators[task->which.choice[CU_KNOB_GENERATOR]];
    if (!cu_task_array(task, &state->output, task->buffer_bytes / cu_precision_bytes(task->precision),
                       error) ||
        !CU_CALL(error, curandCreateGenerator, &state->generator, type))
        return false;
    /* Dynamic ordering suits the launch to the GPU. Some generators and older releases refuse it. */
    const bool dynamic =
        cu_abi.curandSetGeneratorOrdering(state->generator, CURAND_ORDERING_PSEUDO_DYNAMIC) == 0;
    g_snprintf(task->method, sizeof task->method, "%s ordering", dynamic ? "dynamic" : "default");
    task->bytes = (double)cu_array_bytes(&state->output);
    task->operations = (double)state->output.count;
    return type == CURAND_RNG_QUASI_SOBOL32 ||
           CU_CALL(error, curandSetPseudoRandomGeneratorSeed, state->generator, g_random_int());
}

static bool launch(CuTask *task, GError **error) {
    const State *state = task->state;
    void *output = state->output.data;
    const size_t count = state->output.count;
    const bool is_double = task->precision == CU_PRECISION_DOUBLE;
    const bool is_uniform = task->which.choice[CU_KNOB_DISTRIBUTION] == CU_DISTRIBUTION_UNIFORM;
    if (is_uniform && is_double)
        return CU_CALL(error, curandGenerateUniformDouble, state->generator, output, count);
    if (is_uniform)
        return CU_CALL(error, curandGenerateUniform, state->generator, output, count);
    if (is_double)
        return CU_CALL(error, curandGenerateNormalDouble, state->generator, output, count, 0, 1);
    return CU_CALL(error, curandGenerateNormal, state->generator, output, count, 0, 1);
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
    const State *state = task->state;
    if (state->generator)
        cu_abi.curandDestroyGenerator(state->generator);
}

const CuTaskKind cu_task_rand = {CU_LIBRARY_RAND, sizeof(State), prepare, launch, verify, release};
