#include "gpu/worker/array.h"

#include <math.h>

/* The tile's length is prime, so that no transform or row repeats its neighbour's data. */
enum { TILE = 65521, WINDOWS = 64, COMPARED_WINDOW = 512, POISON = 0xff };

static const double tolerances[] = {[CU_PRECISION_SINGLE] = 1e-4, [CU_PRECISION_DOUBLE] = 1e-11};

/* The same numbers in both precisions. */
static struct {
    bool drawn;
    float singles[TILE];
    double doubles[TILE];
} tile;

size_t cu_precision_bytes(CuPrecision precision) {
    return precision == CU_PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
}

size_t cu_array_bytes(const CuArray *array) {
    return array->count * cu_precision_bytes(array->precision);
}

double cu_array_random_at(size_t index) {
    return tile.doubles[index % TILE];
}

static void draw_tile(void) {
    g_autoptr(GRand) random = g_rand_new();
    for (size_t i = 0; i < TILE; i++)
        tile.doubles[i] = tile.singles[i] = (float)g_rand_double_range(random, -1, 1);
    tile.drawn = true;
}

bool cu_array_randomise(const CuArray *array, GError **error) {
    if (!tile.drawn)
        draw_tile();
    const size_t total = cu_array_bytes(array);
    const void *numbers =
        array->precision == CU_PRECISION_DOUBLE ? (void *)tile.doubles : (void *)tile.singles;
    size_t filled = MIN(total, TILE * cu_precision_bytes(array->precision));
    bool fine = CU_CALL(error, cudaMemcpy, array->data, numbers, filled, cudaMemcpyHostToDevice);
    /* Doubled on the GPU, which is a hundred times quicker than the bus. */
    for (; fine && filled < total; filled *= 2)
        fine = CU_CALL(error, cudaMemcpy, (char *)array->data + filled, array->data,
                       MIN(filled, total - filled), cudaMemcpyDeviceToDevice);
    return fine;
}

bool cu_array_poison(const CuArray *array, GError **error) {
    return CU_CALL(error, cudaMemsetAsync, array->data, POISON, cu_array_bytes(array), NULL);
}

bool cu_array_read(const CuArray *array, size_t first, size_t count, double *values, GError **error) {
    const size_t size = cu_precision_bytes(array->precision);
    g_autofree float *singles = array->precision == CU_PRECISION_SINGLE ? g_new(float, count) : NULL;
    if (!CU_CALL(error, cudaMemcpy, singles ? (void *)singles : (void *)values,
                 (const char *)array->data + first * size, count * size, cudaMemcpyDeviceToHost))
        return false;
    for (size_t i = 0; singles && i < count; i++)
        values[i] = singles[i];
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

bool cu_array_compare(const CuArray *array, CuArrayReference reference, const void *data,
                      CuResidual *residual, GError **error) {
    return cu_array_sample(array, COMPARED_WINDOW, compare_value, &(Comparison){reference, data, residual},
                           error);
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
    return size <= tolerances[precision] ||
           cu_gpu_fail(error, CU_CODE_WRONG_RESULT,
                       "%s is wrong: its relative error is %.1e, and rounding explains %.0e", what, size,
                       tolerances[precision]);
}
