/* Opens one toolkit's libraries by absolute path, and turns their statuses into faults. */
#pragma once

#include "core/facts/components.h"
#include "gpu/findings.h"
#include "gpu/worker/abi.h"

typedef enum {
    CU_LIBRARY_DRIVER,
    CU_LIBRARY_RUNTIME,
    CU_LIBRARY_FFT,
    CU_LIBRARY_RAND,
    CU_LIBRARY_SPARSE,
    CU_LIBRARY_BLAS,
    CU_LIBRARY_NVML,
    CU_LIBRARY_COUNT,
} CuLibrary;

#define CU_ABI_POINTER(since, library, result, name, parameters) result(*name) parameters;
#define CU_ABI_OWNER(since, library, result, name, parameters) CU_OWNER_OF_##name = CU_LIBRARY_##library,
enum { CU_ABI_FUNCTIONS(CU_ABI_OWNER) };

/* A function is NULL until its library is open, and stays so if that is older than the function. */
typedef struct {
    CU_ABI_FUNCTIONS(CU_ABI_POINTER)
} CuAbi;

/* Global, as the loaded libraries themselves are. */
extern CuAbi cu_abi;

/* Opens a library and what it depends on, once. PATHS maps components' names to files. */
bool cu_library_open(CuLibrary library, const json_t *paths, GError **error);
/* Unknown until the library is open. */
CuVersion cu_library_reported_version(CuComponentId id);
/* The name, real path and reported version of each of CUDA's libraries that this process has loaded. */
json_t *cu_libraries_loaded(void);

/* Calls a function, and gives false with a fault unless it succeeded. */
#define CU_CALL(error, name, ...)                                                                            \
    cu_library_check((CuLibrary)CU_OWNER_OF_##name, #name, cu_abi.name(__VA_ARGS__), error)
bool cu_library_check(CuLibrary library, const char *function, int status, GError **error);
