/* Faults: why there is no figure, and what to do about it. */
#pragma once

#include "core/base/json.h"

typedef enum {
    CU_FAULT_CALL_FAILED,
    CU_FAULT_DRIVER_MISSING,
    CU_FAULT_DRIVER_TOO_OLD,
    CU_FAULT_DRIVER_MISMATCH,
    CU_FAULT_STUB,
    CU_FAULT_NO_GPU,
    CU_FAULT_GPU_HIDDEN,
    CU_FAULT_NO_SUCH_GPU,
    CU_FAULT_GPU_TAKEN,
    CU_FAULT_ARCH,
    CU_FAULT_TOOLKIT_TOO_OLD,
    CU_FAULT_LIBRARY_MISSING,
    CU_FAULT_LIBRARY_BROKEN,
    CU_FAULT_MEMORY,
    CU_FAULT_WRONG_RESULT,
    CU_FAULT_NOT_STARTED,
    CU_FAULT_HUNG,
    CU_FAULT_CRASHED,
    CU_FAULT_COUNT,
} CuFaultCode;

typedef struct {
    CuFaultCode code;
    char *cause;
    char *fix;
} CuFault;

/* A fault with the usual fix for its code. */
CuFault *cu_fault_new(CuFaultCode code, const char *format, ...) G_GNUC_PRINTF(2, 3);
CuFault *cu_fault_copy(const CuFault *fault);
void cu_fault_free(CuFault *fault);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuFault, cu_fault_free)
const char *cu_fault_name(CuFaultCode code);
/* null for NULL. */
json_t *cu_fault_json(const CuFault *fault);

/* In the worker a fault travels as a GError, and leaves as an event. */
#define CU_FAULT_ERROR (cu_fault_quark())
GQuark cu_fault_quark(void);
#define cu_fault(error, code, ...) (g_set_error(error, CU_FAULT_ERROR, (int)(code), __VA_ARGS__), false)
/* CASE_NAME is NULL for a fault that ends all the work. */
json_t *cu_fault_event(const GError *error, const char *case_name);
CuFault *cu_fault_of_event(const json_t *event);
