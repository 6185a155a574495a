/* Arrays of real numbers on the GPU: filled with random data that the CPU also knows, poisoned, and sampled.
 */
#pragma once

#include "gpu/worker/library.h"
#include "gpu/worker/precision.h"

enum { CU_USUAL_WINDOW = 512, CU_POISON_BYTE = 0xff };

typedef struct {
    void *data;
    size_t count;
    CuPrecision precision;
} CuArray;

/* A relative error in the making: ||value - reference|| / ||reference||. */
typedef struct {
    double difference;
    double reference;
} CuResidual;

typedef void (*CuArrayVisitor)(size_t index, double value, void *data);
typedef double (*CuArrayReference)(size_t index, const void *data);

size_t cu_array_bytes(const CuArray *array);

/* What cu_array_randomise puts at INDEX: a number in (-1, 1), which differs from one process to the next. */
double cu_array_random_at(size_t index);
/* The same as an array of a narrow precision holds it. */
double cu_array_rounded_at(CuPrecision precision, size_t index);
bool cu_array_randomise(const CuArray *array, GError **error);
/* Fills it with NaN, which no check passes. */
bool cu_array_poison(const CuArray *array, GError **error);

bool cu_array_read(const CuArray *array, size_t first, size_t count, double *values, GError **error);
/* Visits both ends and random windows of WINDOW numbers from all the stretches between. */
bool cu_array_sample(const CuArray *array, size_t window, CuArrayVisitor visit, void *data, GError **error);
/* Adds such a sample's residual from REFERENCE. */
bool cu_array_compare(const CuArray *array, size_t window, CuArrayReference reference, const void *data,
                      CuResidual *residual, GError **error);
/* A number that any change of a bit in the whole array changes. */
bool cu_array_digest(const CuArray *array, guint64 *digest, GError **error);

void cu_residual_add(CuResidual *residual, double value, double reference);
double cu_residual_size(CuResidual residual);
/* A fault, which names WHAT was compared, unless the residual is only rounding. */
bool cu_residual_check(CuResidual residual, CuPrecision precision, const char *what, GError **error);
