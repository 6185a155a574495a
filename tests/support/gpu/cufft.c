#include "tests/support/gpu/fake.h"

#include <complex.h>
#include <math.h>

typedef struct {
    size_t side;
    size_t points;
    size_t batch;
    int type;
    int calls;
    bool is_recorded;
} Plan;

static Plan plans[1024];
static int plan_count;

int cufftGetProperty(int property, int *value) {
    *value = (const int[]){11, 3, 0}[property];
    return 0;
}

int cufftPlanMany(int *plan, int rank, int *sides, int *in, int in_stride, int in_distance, int *out,
                  int out_stride, int out_distance, int type, int batch) {
    FAKE_ENTER();
    *plan = plan_count++;
    plans[*plan] = (Plan){(size_t)sides[0], (size_t)pow(sides[0], rank), (size_t)batch, type, 0, false};
    return in || out || in_stride != 1 || out_stride != 1 || in_distance || out_distance;
}

int cufftSetStream(int plan, void *stream) {
    plans[plan].is_recorded = stream != NULL;
    return 0;
}

int cufftDestroy(int plan) {
    return plan >= plan_count;
}

/* Radix 2, from numbers STRIDE apart to consecutive ones. */
static void transform_line(const double complex *in, size_t stride, double complex *out, size_t count,
                           const double complex *roots, size_t root_step) {
    if (count == 1) {
        *out = *in;
        return;
    }
    transform_line(in, 2 * stride, out, count / 2, roots, 2 * root_step);
    transform_line(in + stride, 2 * stride, out + count / 2, count / 2, roots, 2 * root_step);
    for (size_t i = 0; i < count / 2; i++) {
        const double complex odd = roots[i * root_step] * out[i + count / 2];
        out[i + count / 2] = out[i] - odd;
        out[i] += odd;
    }
}

/* Along every axis whose stride is in [FIRST, END). */
static void transform_axes(const Plan *plan, double complex *data, size_t first, size_t end, int sign) {
    double complex *roots = malloc(2 * plan->side * sizeof *roots);
    double complex *line = roots + plan->side;
    for (size_t i = 0; i < plan->side; i++)
        roots[i] = cexp(sign * 2 * M_PI * I * (double)i / (double)plan->side);
    for (size_t stride = first; stride < end; stride *= plan->side) {
        for (size_t i = 0; i < plan->points * plan->batch / plan->side; i++) {
            double complex *start = data + i / stride * stride * plan->side + i % stride;
            transform_line(start, stride, line, plan->side, roots, 1);
            for (size_t j = 0; j < plan->side; j++)
                start[j * stride] = line[j];
        }
    }
    free(roots);
}

static void execute(const Plan *plan, void *in, void *out, int sign, bool is_double, bool is_real) {
    const size_t total = plan->points * plan->batch;
    const size_t side = plan->side;
    const size_t kept = is_real ? side / 2 + 1 : side;
    const bool real_in = is_real && sign < 0;
    const double gain = fake_gain(sign < 0 ? "cufftForward" : "cufftInverse");
    double complex *data = calloc(total, sizeof *data);
    for (size_t i = 0; i < total; i++) {
        const size_t at = 2 * (i / side * kept + i % side);
        if (real_in || i % side < kept)
            data[i] = real_in ? fake_load(in, i, is_double)
                              : fake_load(in, at, is_double) + I * fake_load(in, at + 1, is_double);
    }
    if (sign < 0)
        transform_axes(plan, data, 1, side, sign);
    transform_axes(plan, data, side, plan->points, sign);
    for (size_t i = 0; sign > 0 && i < total; i++)
        data[i] = i % side < kept ? data[i] : conj(data[i + side - 2 * (i % side)]);
    if (sign > 0)
        transform_axes(plan, data, 1, side, sign);
    for (size_t i = 0, written = fake_written("cufftXtExec", total); i < written; i++) {
        const size_t at = 2 * (i / side * kept + i % side);
        if (is_real && !real_in) {
            fake_store(out, i, is_double, gain * creal(data[i]));
        } else if (i % side < kept) {
            fake_store(out, at, is_double, gain * creal(data[i]));
            fake_store(out, at + 1, is_double, gain * cimag(data[i]));
        }
    }
    free(data);
}

int cufftXtExec(int handle, void *in, void *out, int direction) {
    FAKE_ENTER();
    Plan *plan = &plans[handle];
    if (plan->is_recorded)
        return 0;
    const bool is_double = plan->type >= CUFFT_Z2Z;
    const bool is_real = plan->type != CUFFT_C2C && plan->type != CUFFT_Z2Z;
    /* Other calls would only write the same again. */
    if (plan->calls++ < (is_real ? 1 : 2) || isnan(fake_load(out, 0, is_double)))
        execute(plan, in, out, direction, is_double, is_real);
    const size_t numbers =
        is_real ? plan->points + plan->points / plan->side * (plan->side + 2) : 4 * plan->points;
    fake_spend((double)(numbers * plan->batch) * (is_double ? 8 : 4),
               SPEED * 0.9 / fake_number("FAKE_GPU_PASSES", 1));
    return 0;
}
