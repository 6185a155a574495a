#include "gpu/worker/precision.h"

#include <limits.h>
#include <math.h>

static const struct {
    size_t bytes;
    double tolerance;
    int fraction_bits; /* for those that C has no type for */
    int bias;
} formats[CU_PRECISION_COUNT] = {
    [CU_PRECISION_SINGLE] = {4, 1e-4, 0, 0}, [CU_PRECISION_DOUBLE] = {8, 1e-11, 0, 0},
    [CU_PRECISION_TF32] = {4, 3e-3, 0, 0},   [CU_PRECISION_BF16] = {2, 1e-2, 7, 127},
    [CU_PRECISION_FP16] = {2, 3e-3, 10, 15}, [CU_PRECISION_FP8] = {1, 1e-2, 3, 7},
};

size_t cu_precision_bytes(CuPrecision precision) {
    return formats[precision].bytes;
}

double cu_precision_tolerance(CuPrecision precision) {
    return formats[precision].tolerance;
}

static guint sign_bit(CuPrecision precision) {
    return 1U << (formats[precision].bytes * CHAR_BIT - 1);
}

static double decode(CuPrecision precision, guint bits) {
    const int fraction_bits = formats[precision].fraction_bits;
    const guint magnitude = bits & (sign_bit(precision) - 1);
    if (magnitude == sign_bit(precision) - 1)
        return NAN;
    /* A subnormal number has the exponent of the least normal one, and no leading 1. */
    const int exponent = MAX((int)(magnitude >> fraction_bits), 1);
    const guint significand = magnitude - ((guint)(exponent - 1) << fraction_bits);
    const double value = ldexp(significand, exponent - formats[precision].bias - fraction_bits);
    return bits & sign_bit(precision) ? -value : value;
}

static guint encode(CuPrecision precision, double value) {
    const int fraction_bits = formats[precision].fraction_bits;
    const int bias = formats[precision].bias;
    const int exponent = value == 0 ? 1 : MAX(ilogb(value) + bias, 1);
    const guint significand = (guint)ldexp(fabs(value), fraction_bits + bias - exponent);
    const guint magnitude = ((guint)(exponent - 1) << fraction_bits) + significand;
    return value < 0 ? magnitude | sign_bit(precision) : magnitude;
}

double cu_precision_load(CuPrecision precision, const void *numbers, size_t index) {
    switch (formats[precision].bytes) {
    case sizeof(double):
        return ((const double *)numbers)[index];
    case sizeof(float):
        return ((const float *)numbers)[index];
    case sizeof(guint16):
        return decode(precision, ((const guint16 *)numbers)[index]);
    default:
        return decode(precision, ((const guint8 *)numbers)[index]);
    }
}

void cu_precision_store(CuPrecision precision, void *numbers, size_t index, double value) {
    switch (formats[precision].bytes) {
    case sizeof(double):
        ((double *)numbers)[index] = value;
        break;
    case sizeof(float):
        ((float *)numbers)[index] = (float)value;
        break;
    case sizeof(guint16):
        ((guint16 *)numbers)[index] = (guint16)encode(precision, value);
        break;
    default:
        ((guint8 *)numbers)[index] = (guint8)encode(precision, value);
    }
}
