/* Its number formats are written apart from the worker's, so that each checks the other. */
#include "tests/support/gpu/fake.h"

#include <math.h>
#include <unistd.h>

typedef struct {
    int type;
    size_t side;
} Layout;

// NOLINTBEGIN(misc-unused-parameters): the prototypes are NVIDIA's
int cublasLtGetProperty(int property, int *value) {
    *value = (const int[]){12, 6, 4}[property];
    return 0;
}

int cublasLtCreate(void **handle) {
    FAKE_ENTER();
    *handle = malloc(1);
    return 0;
}

int cublasLtDestroy(void *handle) {
    free(handle);
    return 0;
}

int cublasLtMatmulDescCreate(void **operation, int compute, int scale) {
    return cublasLtCreate(operation);
}

int cublasLtMatmulDescSetAttribute(void *operation, int attribute, const void *value, size_t size) {
    return size != sizeof(int);
}

int cublasLtMatmulDescDestroy(void *operation) {
    return cublasLtDestroy(operation);
}

int cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t columns, int64_t stride) {
    *layout = malloc(sizeof(Layout));
    *(Layout *)*layout = (Layout){type, rows};
    return 0;
}

int cublasLtMatrixLayoutDestroy(void *layout) {
    return cublasLtDestroy(layout);
}

int cublasLtMatmulPreferenceCreate(void **preference) {
    return cublasLtCreate(preference);
}

int cublasLtMatmulPreferenceSetAttribute(void *preference, int attribute, const void *value, size_t size) {
    return size != sizeof(uint64_t);
}

int cublasLtMatmulPreferenceDestroy(void *preference) {
    return cublasLtDestroy(preference);
}

int cublasLtMatmulAlgoGetHeuristic(void *handle, void *operation, void *a, void *b, void *c, void *d,
                                   void *preference, int wanted, CuAbiHeuristic *choices, int *found) {
    *found = 1;
    return fake_status(__func__);
}

static float load_narrow(unsigned bits, int exponent_bits, int fraction_bits) {
    const int exponent = (int)(bits >> fraction_bits) & ((1 << exponent_bits) - 1);
    const float fraction = (float)(bits & ((1U << fraction_bits) - 1)) / (float)(1 << fraction_bits);
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const float value = exponent ? ldexpf(1 + fraction, exponent - bias) : ldexpf(fraction, 1 - bias);
    return bits >> (exponent_bits + fraction_bits) ? -value : value;
}

static float load(const void *array, size_t index, int type) {
    if (type == CUDA_R_32F)
        return ((const float *)array)[index];
    if (type == CUDA_R_8F_E4M3)
        return load_narrow(((const uint8_t *)array)[index], 4, 3);
    const uint16_t bits = ((const uint16_t *)array)[index];
    return type == CUDA_R_16F ? load_narrow(bits, 5, 10) : load_narrow(bits, 8, 7);
}

static void store(void *array, size_t index, int type, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type == CUDA_R_32F)
        ((float *)array)[index] = value;
    else if (type == CUDA_R_16BF)
        ((uint16_t *)array)[index] = (uint16_t)((bits + 0x8000) >> 16);
    else if (fabsf(value) < 0x1p-14F)
        ((uint16_t *)array)[index] = 0;
    else
        ((uint16_t *)array)[index] =
            (uint16_t)((bits >> 16 & 0x8000) | (((bits & 0x7fffffff) - (112U << 23)) >> 13));
}

static void multiply(const void *a, const void *b, const Layout *in, void *product, int type) {
    const size_t side = in->side;
    const float gain = (float)fake_gain("cublasLtMatmul");
    float *left = calloc(2 * side * side, sizeof *left);
    float *right = left + side * side;
    for (size_t i = 0; i < side * side; i++) {
        left[i] = load(a, i, in->type);
        right[i] = load(b, i, in->type);
    }
    for (size_t i = 0, written = fake_written("cublasLtMatmul", side * side); i < written; i++) {
        float sum = 0;
        for (size_t k = 0; k < side; k++)
            sum += left[i % side * side + k] * right[i / side * side + k];
        store(product, i, type, gain * sum);
    }
    free(left);
}

int cublasLtMatmul(void *handle, void *operation, const void *alpha, const void *a, void *a_layout,
                   const void *b, void *b_layout, const void *beta, const void *c, void *c_layout, void *d,
                   void *d_layout, const void *algorithm, void *workspace, size_t workspace_bytes,
                   void *stream) {
    const Layout *out = d_layout;
    const char *tripwire = getenv("FAKE_GPU_BIT_FLIP");
    /* Only over the poison, since other calls would write the same again. */
    if (*(const uint16_t *)d == UINT16_MAX) {
        multiply(a, b, a_layout, d, out->type);
        /* Once that file exists, the last bit of one value is wrong. */
        if (tripwire && access(tripwire, F_OK) == 0)
            ((uint8_t *)d)[out->side * 4] ^= 1;
    }
    fake_spend((double)(out->side * out->side * out->side), SPEED * 10);
    return fake_status(__func__);
}
// NOLINTEND(misc-unused-parameters)
