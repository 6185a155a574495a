// Compiles only if gpu/worker/abi.h agrees with the NVIDIA headers on the include path. abi.bats writes
// rows.h, which holds the rows that the release should have.
#define __CUDA_RUNTIME_H__ // keeps out the C++ overloads of the functions
#include <cublasLt.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cufftXt.h>
#include <curand.h>
#include <cusparse.h>
#include <nvml.h>
#include <type_traits>

#define CU_ABI_BESIDE_REAL_HEADERS
#include "abi.h"

// Whether two types are passed alike. Our void * stands for any pointer, and our int for any enum.
template <class Ours, class Theirs> constexpr bool alike() {
    using namespace std;
    if constexpr (is_pointer_v<Ours> != is_pointer_v<Theirs>)
        return false;
    else if constexpr (is_pointer_v<Ours>)
        return alike<remove_pointer_t<Ours>, remove_pointer_t<Theirs>>();
    else if constexpr (is_void_v<Ours> || is_void_v<Theirs>)
        return is_void_v<Ours>;
    else
        return sizeof(Ours) == sizeof(Theirs) && is_floating_point_v<Ours> == is_floating_point_v<Theirs>;
}

template <class Our, class... Ours, class Their, class... Theirs>
constexpr bool same_call(Our (*)(Ours...), Their (*)(Theirs...)) {
    return alike<Our, Their>() && (alike<Ours, Theirs>() && ...);
}

#define CONSTANT(name, value) static_assert((long long)(name) == (value), #name);
#define FUNCTION(result, name, parameters)                                                                   \
    static_assert(same_call((result(*) parameters) nullptr, decltype(&name){}), #name);
#include "rows.h"

static_assert(offsetof(CuAbiUtilisation, gpu) == offsetof(nvmlUtilization_t, gpu));
static_assert(offsetof(CuAbiMemory, total) == offsetof(nvmlMemory_t, total));
static_assert(offsetof(CuAbiMemory, used) == offsetof(nvmlMemory_t, used));
static_assert(offsetof(CuAbiPci, bus) == offsetof(nvmlPciInfo_t, busIdLegacy));
static_assert(offsetof(CuAbiProcess, bytes) == offsetof(nvmlProcessInfo_t, usedGpuMemory));
static_assert(offsetof(CuAbiLoad, time) == offsetof(nvmlProcessUtilizationSample_t, timeStamp));
static_assert(offsetof(CuAbiLoad, percent) == offsetof(nvmlProcessUtilizationSample_t, smUtil));
static_assert(offsetof(CuAbiHeuristic, algorithm) == offsetof(cublasLtMatmulHeuristicResult_t, algo));
// The worker reads the driver's statuses by the runtime's names.
static_assert(CUDA_ERROR_OUT_OF_MEMORY == (int)cudaErrorMemoryAllocation &&
              CUDA_ERROR_STUB_LIBRARY == (int)cudaErrorStubLibrary &&
              CUDA_ERROR_NO_DEVICE == (int)cudaErrorNoDevice &&
              CUDA_ERROR_INVALID_DEVICE == (int)cudaErrorInvalidDevice &&
              CUDA_ERROR_SYSTEM_DRIVER_MISMATCH == (int)cudaErrorSystemDriverMismatch &&
              CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE == (int)cudaErrorCompatNotSupportedOnDevice);
