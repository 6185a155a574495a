/* Why a measurement gave no figure. The rest of gpu/ calls such a finding a fault. */
#pragma once

#include "core/base/finding.h"

/* An error with the usual fix for its code, if that code has one. */
CuFinding *cu_gpu_finding_new(CuCode code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* In the worker, the code and the summary travel as a GError, and leave as an event. */
#define cu_gpu_fail(error, code, ...) (g_set_error(error, CU_ERROR, (int)(code), __VA_ARGS__), false)
/* CASE_NAME is NULL for a fault that ends all the work. */
json_t *cu_gpu_error_event(const GError *error, const char *case_name);
CuFinding *cu_gpu_finding_of_event(const json_t *event);
