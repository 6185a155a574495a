/* Numbers as the GPU stores them, in each precision. */
#pragma once

#include "gpu/workload.h"

size_t cu_precision_bytes(CuPrecision precision);
/* The relative error that rounding explains in a result. */
double cu_precision_tolerance(CuPrecision precision);

double cu_precision_load(CuPrecision precision, const void *numbers, size_t index);
/* Rounds towards zero in the narrow precisions, where VALUE must be finite and in range. */
void cu_precision_store(CuPrecision precision, void *numbers, size_t index, double value);
