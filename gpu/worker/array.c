#include "gpu/worker/array.h"

#include <math.h>

/* The tile's length is prime, so that no transform or row repeats its neighbour's data. */
enum { TILE = 65521, WINDOWS = 64, DIGESTED_WORDS = 1 << 19 };

/* Numbers that single precision holds exactly, and what each narrower one makes of them. */
static struct {
    bool drawn;
    double doubles[TILE];
    float rounded[CU_PRECISION_COUNT][TILE];
} tile;

size_t cu_array_bytes(const CuArray *array) {
    return array->count * cu_precision_bytes(array->precision);
}

double cu_array_random_at(size_t index) {
    return tile.doubles[index % TILE];
}

double cu_array_rounded_at(CuPrecision precision, size_t index) {
    return tile.rounded[precision][index % TILE];
}

static void draw_tile(void) {
    g_autoptr(GRand) random = g_rand_new();
    for (size_t i = 0; i < TILE; i++)
        tile.doubles[i] = (float)g_rand_double_range(random, -1, 1);
    tile.drawn = true;
}

bool cu_array_randomise(const CuArray *array, GError **error) {
    if (!tile.drawn)
        draw_tile();
    const size_t total = cu_array_bytes(array);
    g_autofree void *numbers = g_malloc_n(TILE, cu_precision_bytes(array->precision));
    for (size_t i = 0; i < TILE; i++) {
        cu_precision_store(array->precision, numbers, i, tile.doubles[i]);
        tile.rounded[array->precision][i] = (float)cu_precision_load(array->precision, numbers, i);
    }
    size_t filled = MIN(total, TILE * cu_precision_bytes(array->precision));
    bool fine = CU_CALL(error, cudaMemcpy, array->data, numbers, filled, cudaMemcpyHostToDevice);
    /* Doubled on the GPU, which is a hundred times quicker than the bus. */
    for (; fine && filled < total; filled *= 2)
        fine = CU_CALL(error, cudaMemcpy, (char *)array->data + filled, array->data,
                       MIN(filled, total - filled), cudaMemcpyDeviceToDevice);
    return fine;
}

bool cu_array_poison(const CuArray *array, GError **error) {
    return CU_CALL(error, cudaMemsetAsync, array->data, CU_POISON_BYTE, cu_array_bytes(array), NULL);
}

bool cu_array_read(const CuArray *array, size_t first, size_t count, double *values, GError **error) {
    const size_t size = cu_precision_bytes(array->precision);
    g_autofree void *numbers = g_malloc_n(count, size);
    if (!CU_CALL(error, cudaMemcpy, numbers, (const char *)array->data + first * size, count * size,
                 cudaMemcpyDefault))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = cu_precision_load(array->precision, numbers, i);
    return true;
}

bool cu_array_sample(const CuArray *array, size_t window, CuArrayVisitor visit, void *data, GError **error) {
    const size_t stretch = array->count / WINDOWS;
    const size_t length = MIN(window, stretch);
    g_autofree double *values = g_new(double, length);
    for (size_t i = 0; i < WINDOWS; i++) {
        const size_t shift = i ? (size_t)(g_random_double() * (double)(stretch - length)) : 0;
        const size_t first = i == WINDOWS - 1 ? array->count - length : i * stretch + shift;
        if (!cu_array_read(array, first, length, values, error))
            return false;
        for (size_t j = 0; j < length; j++)
            visit(first + j, values[j], data);
    }
    return true;
}

typedef struct {
    CuArrayReference reference;
    const void *data;
    CuResidual *residual;
} Comparison;

static void compare_value(size_t index, double value, void *data) {
    const Comparison *comparison = data;
    cu_residual_add(comparison->residual, value, comparison->reference(index, comparison->data));
}

bool cu_array_compare(const CuArray *array, size_t window, CuArrayReference reference, const void *data,
                      CuResidual *residual, GError **error) {
    return cu_array_sample(array, window, compare_value, &(Comparison){reference, data, residual}, error);
}

bool cu_array_digest(const CuArray *array, guint64 *digest, GError **error) {
    const size_t total = cu_array_bytes(array) / sizeof(guint64);
    g_autofree guint64 *words = g_new(guint64, DIGESTED_WORDS);
    guint64 sum = 0;
    for (size_t first = 0; first < total; first += DIGESTED_WORDS) {
        const size_t count = MIN(DIGESTED_WORDS, total - first);
        if (!CU_CALL(error, cudaMemcpy, words, (const guint64 *)array->data + first, count * sizeof *words,
                     cudaMemcpyDeviceToHost))
            return false;
        /* An odd factor loses no bit, and makes the place count. */
        for (size_t i = 0; i < count; i++)
            sum += words[i] * (2 * (first + i) + 1);
    }
    *digest = sum;
    return true;
}

void cu_residual_add(CuResidual *residual, double value, double reference) {
    residual->difference += (value - reference) * (value - reference);
    residual->reference += reference * reference;
}

double cu_residual_size(CuResidual residual) {
    return sqrt(residual.difference / residual.reference);
}

bool cu_residual_check(CuResidual residual, CuPrecision precision, const char *what, GError **error) {
    const double size = cu_residual_size(residual);
    if (isnan(size))
        return cu_gpu_fail(error, CU_CODE_WRONG_RESULT,
                           "%s holds values that were not written or are not numbers", what);
    return size <= cu_precision_tolerance(precision) ||
           cu_gpu_fail(error, CU_CODE_WRONG_RESULT,
                       "%s is wrong: its relative error is %.1e, and rounding explains %.0e", what, size,
                       cu_precision_tolerance(precision));
}
