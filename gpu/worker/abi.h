/* All that cuenv uses of NVIDIA's interfaces, with enums as int and handles as void *.
   tests/real/abi.bats checks every row against real headers. SINCE is the CUDA release that brought a name,
   as in CUDART_VERSION, or 0 for one that every release from 11.0 has. */
#pragma once

#include <stddef.h>
#include <stdint.h>

// clang-format off
/* X(SINCE, name, value) */
#define CU_ABI_CONSTANTS(X) \
    X(0, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(0, cudaErrorNoDevice, 100) \
    X(0, cudaErrorInvalidDevice, 101) \
    X(0, cudaMemcpyHostToDevice, 1) \
    X(0, cudaMemcpyDeviceToHost, 2) \
    X(0, cudaMemcpyDeviceToDevice, 3) \
    X(0, cudaMemcpyDefault, 4) \
    X(0, cudaErrorPeerAccessAlreadyEnabled, 704) \
    X(0, cudaStreamCaptureModeRelaxed, 2) \
    X(0, cudaDeviceScheduleBlockingSync, 4) \
    X(0, CUDA_R_32F, 0) \
    X(0, CUDA_R_64F, 1) \
    X(0, CUDA_R_16F, 2) \
    X(0, CUDA_R_16BF, 14) \
    X(11080, CUDA_R_8F_E4M3, 28) \
    X(0, CUBLAS_OP_T, 1) \
    X(0, CUBLAS_COMPUTE_32F, 68) \
    X(0, CUBLAS_COMPUTE_32F_FAST_TF32, 77) \
    X(0, CUBLASLT_MATMUL_DESC_TRANSA, 3) \
    X(0, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1) \
    X(0, MAJOR_VERSION, 0) \
    X(0, MINOR_VERSION, 1) \
    X(0, PATCH_LEVEL, 2) \
    X(0, CUFFT_FORWARD, -1) \
    X(0, CUFFT_INVERSE, 1) \
    X(0, CUFFT_C2C, 0x29) \
    X(0, CUFFT_R2C, 0x2a) \
    X(0, CUFFT_C2R, 0x2c) \
    X(0, CUFFT_Z2Z, 0x69) \
    X(0, CUFFT_D2Z, 0x6a) \
    X(0, CUFFT_Z2D, 0x6c) \
    X(0, CURAND_RNG_PSEUDO_XORWOW, 101) \
    X(0, CURAND_RNG_PSEUDO_MRG32K3A, 121) \
    X(0, CURAND_RNG_PSEUDO_MTGP32, 141) \
    X(0, CURAND_RNG_PSEUDO_MT19937, 142) \
    X(0, CURAND_RNG_PSEUDO_PHILOX4_32_10, 161) \
    X(0, CURAND_RNG_QUASI_SOBOL32, 201) \
    X(11050, CURAND_ORDERING_PSEUDO_DYNAMIC, 104) \
    X(0, CUSPARSE_OPERATION_NON_TRANSPOSE, 0) \
    X(0, CUSPARSE_INDEX_BASE_ZERO, 0) \
    X(0, CUSPARSE_INDEX_32I, 2) \
    X(0, CUSPARSE_ORDER_ROW, 2) \
    X(11020, CUSPARSE_SPMV_CSR_ALG1, 2) /* earlier releases have these two under other names */ \
    X(11020, CUSPARSE_SPMV_CSR_ALG2, 3) \
    X(12010, CUSPARSE_SPMV_SELL_ALG1, 5) \
    X(0, CUSPARSE_SPMM_CSR_ALG1, 4) \
    X(0, CUSPARSE_SPMM_CSR_ALG2, 6) \
    X(11020, CUSPARSE_SPMM_CSR_ALG3, 12) \
    X(0, NVML_ERROR_NOT_FOUND, 6) \
    X(0, NVML_ERROR_INSUFFICIENT_SIZE, 7) \
    X(0, NVML_ERROR_GPU_IS_LOST, 15) \
    X(0, NVML_ERROR_UNKNOWN, 999) \
    X(0, NVML_MEMORY_ERROR_TYPE_CORRECTED, 0) \
    X(0, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, 1) \
    X(0, NVML_VOLATILE_ECC, 0) \
    X(0, NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS, 0) \
    X(0, NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR, 1) \
    X(0, NVML_TEMPERATURE_GPU, 0) \
    X(0, NVML_CLOCK_SM, 1) \
    X(0, NVML_CLOCK_MEM, 2) \
    X(0, nvmlClocksThrottleReasonGpuIdle, 0x1) \
    X(0, nvmlClocksThrottleReasonApplicationsClocksSetting, 0x2) \
    X(0, nvmlClocksThrottleReasonSwPowerCap, 0x4) \
    X(0, nvmlClocksThrottleReasonHwSlowdown, 0x8) \
    X(0, nvmlClocksThrottleReasonSyncBoost, 0x10) \
    X(0, nvmlClocksThrottleReasonSwThermalSlowdown, 0x20) \
    X(0, nvmlClocksThrottleReasonHwThermalSlowdown, 0x40) \
    X(0, nvmlClocksThrottleReasonHwPowerBrakeSlowdown, 0x80) \
    X(0, nvmlClocksThrottleReasonDisplayClockSetting, 0x100)

#define CU_ABI_SPMV void *, int, const void *, void *, void *, const void *, void *, int, int
#define CU_ABI_SPMM void *, int, int, const void *, void *, void *, const void *, void *, int, int

/* X(SINCE, library, result, name, parameters). Nothing here changes a GPU's settings. */
#define CU_ABI_FUNCTIONS(X) \
    X(0, DRIVER, int, cuInit, (unsigned)) \
    X(0, DRIVER, int, cuDriverGetVersion, (int *)) \
    X(0, DRIVER, int, cuDeviceGetCount, (int *)) \
    X(0, DRIVER, int, cuDeviceGet, (int *, int)) \
    X(0, DRIVER, int, cuDeviceGetName, (char *, int, int)) \
    X(0, DRIVER, int, cuDeviceGetUuid, (CuAbiUuid *, int)) \
    X(11040, DRIVER, int, cuDeviceGetUuid_v2, (CuAbiUuid *, int)) \
    X(0, DRIVER, int, cuDeviceGetPCIBusId, (char *, int, int)) \
    X(0, DRIVER, int, cuDeviceGetAttribute, (int *, int, int)) \
    X(0, RUNTIME, int, cudaRuntimeGetVersion, (int *)) \
    X(0, RUNTIME, const char *, cudaGetErrorString, (int)) \
    X(0, RUNTIME, int, cudaSetDevice, (int)) \
    X(0, RUNTIME, int, cudaSetDeviceFlags, (unsigned)) \
    X(0, RUNTIME, int, cudaDeviceSynchronize, (void)) \
    X(0, RUNTIME, int, cudaMemGetInfo, (size_t *, size_t *)) \
    X(0, RUNTIME, int, cudaMalloc, (void **, size_t)) \
    X(0, RUNTIME, int, cudaFree, (void *)) \
    X(0, RUNTIME, int, cudaMemcpy, (void *, const void *, size_t, int)) \
    X(0, RUNTIME, int, cudaMemcpyAsync, (void *, const void *, size_t, int, void *)) \
    X(0, RUNTIME, int, cudaMemsetAsync, (void *, int, size_t, void *)) \
    X(0, RUNTIME, int, cudaEventCreate, (void **)) \
    X(0, RUNTIME, int, cudaEventRecord, (void *, void *)) \
    X(0, RUNTIME, int, cudaEventElapsedTime, (float *, void *, void *)) \
    X(0, RUNTIME, int, cudaMallocHost, (void **, size_t)) \
    X(0, RUNTIME, int, cudaFreeHost, (void *)) \
    X(0, RUNTIME, int, cudaDeviceCanAccessPeer, (int *, int, int)) \
    X(0, RUNTIME, int, cudaDeviceEnablePeerAccess, (int, unsigned)) \
    X(0, RUNTIME, int, cudaStreamCreate, (void **)) \
    X(0, RUNTIME, int, cudaStreamDestroy, (void *)) \
    X(0, RUNTIME, int, cudaStreamBeginCapture, (void *, int)) \
    X(0, RUNTIME, int, cudaStreamEndCapture, (void *, void **)) \
    X(0, RUNTIME, int, cudaGraphGetNodes, (void *, void **, size_t *)) \
    X(0, RUNTIME, int, cudaGraphDestroy, (void *)) \
    X(0, BLAS, int, cublasLtGetProperty, (int, int *)) \
    X(0, BLAS, int, cublasLtCreate, (void **)) \
    X(0, BLAS, int, cublasLtDestroy, (void *)) \
    X(0, BLAS, int, cublasLtMatmulDescCreate, (void **, int, int)) \
    X(0, BLAS, int, cublasLtMatmulDescSetAttribute, (void *, int, const void *, size_t)) \
    X(0, BLAS, int, cublasLtMatmulDescDestroy, (void *)) \
    X(0, BLAS, int, cublasLtMatrixLayoutCreate, (void **, int, uint64_t, uint64_t, int64_t)) \
    X(0, BLAS, int, cublasLtMatrixLayoutDestroy, (void *)) \
    X(0, BLAS, int, cublasLtMatmulPreferenceCreate, (void **)) \
    X(0, BLAS, int, cublasLtMatmulPreferenceSetAttribute, (void *, int, const void *, size_t)) \
    X(0, BLAS, int, cublasLtMatmulPreferenceDestroy, (void *)) \
    X(0, BLAS, int, cublasLtMatmulAlgoGetHeuristic, \
      (void *, void *, void *, void *, void *, void *, void *, int, CuAbiHeuristic *, int *)) \
    X(0, BLAS, int, cublasLtMatmul, \
      (void *, void *, const void *, const void *, void *, const void *, void *, const void *, const void *, \
       void *, void *, void *, const void *, void *, size_t, void *)) \
    X(0, FFT, int, cufftSetStream, (int, void *)) \
    X(0, FFT, int, cufftGetProperty, (int, int *)) \
    X(0, FFT, int, cufftPlanMany, (int *, int, int *, int *, int, int, int *, int, int, int, int)) \
    X(0, FFT, int, cufftDestroy, (int)) \
    X(0, FFT, int, cufftXtExec, (int, void *, void *, int)) \
    X(0, RAND, int, curandGetProperty, (int, int *)) \
    X(0, RAND, int, curandCreateGenerator, (void **, int)) \
    X(0, RAND, int, curandDestroyGenerator, (void *)) \
    X(0, RAND, int, curandSetStream, (void *, void *)) \
    X(0, RAND, int, curandSetGeneratorOrdering, (void *, int)) \
    X(0, RAND, int, curandSetPseudoRandomGeneratorSeed, (void *, unsigned long long)) \
    X(0, RAND, int, curandGenerateUniform, (void *, float *, size_t)) \
    X(0, RAND, int, curandGenerateUniformDouble, (void *, double *, size_t)) \
    X(0, RAND, int, curandGenerateNormal, (void *, float *, size_t, float, float)) \
    X(0, RAND, int, curandGenerateNormalDouble, (void *, double *, size_t, double, double)) \
    X(0, SPARSE, int, cusparseGetProperty, (int, int *)) \
    X(0, SPARSE, int, cusparseCreate, (void **)) \
    X(0, SPARSE, int, cusparseDestroy, (void *)) \
    X(0, SPARSE, int, cusparseCreateCsr, \
      (void **, int64_t, int64_t, int64_t, void *, void *, void *, int, int, int, int)) \
    X(12010, SPARSE, int, cusparseCreateSlicedEll, \
      (void **, int64_t, int64_t, int64_t, int64_t, int64_t, void *, void *, void *, int, int, int, int)) \
    X(0, SPARSE, int, cusparseDestroySpMat, (void *)) \
    X(0, SPARSE, int, cusparseCreateDnVec, (void **, int64_t, void *, int)) \
    X(0, SPARSE, int, cusparseDestroyDnVec, (void *)) \
    X(0, SPARSE, int, cusparseCreateDnMat, (void **, int64_t, int64_t, int64_t, void *, int, int)) \
    X(0, SPARSE, int, cusparseDestroyDnMat, (void *)) \
    X(0, SPARSE, int, cusparseSpMV_bufferSize, (CU_ABI_SPMV, size_t *)) \
    X(12040, SPARSE, int, cusparseSpMV_preprocess, (CU_ABI_SPMV, void *)) \
    X(0, SPARSE, int, cusparseSpMV, (CU_ABI_SPMV, void *)) \
    X(0, SPARSE, int, cusparseSpMM_bufferSize, (CU_ABI_SPMM, size_t *)) \
    X(11020, SPARSE, int, cusparseSpMM_preprocess, (CU_ABI_SPMM, void *)) \
    X(0, SPARSE, int, cusparseSpMM, (CU_ABI_SPMM, void *)) \
    X(0, NVML, int, nvmlInit_v2, (void)) \
    X(0, NVML, int, nvmlDeviceGetHandleByPciBusId_v2, (const char *, void **)) \
    X(0, NVML, int, nvmlDeviceGetCount_v2, (unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetHandleByIndex_v2, (unsigned, void **)) \
    X(0, NVML, int, nvmlDeviceGetName, (void *, char *, unsigned)) \
    X(0, NVML, int, nvmlDeviceGetPciInfo_v3, (void *, CuAbiPci *)) \
    X(0, NVML, int, nvmlDeviceGetCurrPcieLinkGeneration, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetCurrPcieLinkWidth, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetMaxPcieLinkGeneration, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetMaxPcieLinkWidth, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetTotalEccErrors, (void *, int, int, unsigned long long *)) \
    X(0, NVML, int, nvmlDeviceGetRetiredPages, (void *, int, unsigned *, unsigned long long *)) \
    X(0, NVML, int, nvmlDeviceGetRemappedRows, (void *, unsigned *, unsigned *, unsigned *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetProcessUtilization, (void *, CuAbiLoad *, unsigned *, unsigned long long)) \
    X(0, NVML, int, nvmlDeviceGetUtilizationRates, (void *, CuAbiUtilisation *)) \
    X(0, NVML, int, nvmlDeviceGetMemoryInfo, (void *, CuAbiMemory *)) \
    X(0, NVML, int, nvmlDeviceGetTemperature, (void *, int, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetPowerUsage, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetEnforcedPowerLimit, (void *, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetClockInfo, (void *, int, unsigned *)) \
    X(0, NVML, int, nvmlDeviceGetCurrentClocksThrottleReasons, (void *, unsigned long long *)) \
    X(11060, NVML, int, nvmlDeviceGetComputeRunningProcesses_v3, (void *, unsigned *, CuAbiProcess *)) \
    X(11060, NVML, int, nvmlDeviceGetGraphicsRunningProcesses_v3, (void *, unsigned *, CuAbiProcess *))
// clang-format on

typedef struct {
    unsigned char bytes[16];
} CuAbiUuid;

typedef struct {
    unsigned gpu;
    unsigned memory;
} CuAbiUtilisation;

typedef struct {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
} CuAbiMemory;

typedef struct {
    char bus[16];
    unsigned numbers[5];
    char long_bus[32];
} CuAbiPci;

typedef struct {
    unsigned pid;
    unsigned long long bytes; /* all ones if not known */
    unsigned instances[2];
} CuAbiProcess;

typedef struct {
    unsigned pid;
    unsigned long long time;
    unsigned percent;
    unsigned other_percents[3];
} CuAbiLoad;

typedef struct {
    uint64_t algorithm[8];
    uint64_t rest[4];
} CuAbiHeuristic;

/* Left out where NVIDIA's own headers define them. */
#ifndef CU_ABI_BESIDE_REAL_HEADERS
#define CU_ABI_ENUMERATOR(since, name, value) name = (value),
enum { CU_ABI_CONSTANTS(CU_ABI_ENUMERATOR) };
#endif
