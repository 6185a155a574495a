/* What this processor is called by Debian, NVIDIA and the loader's cache. */
#pragma once

#if defined(__x86_64__)
#define CU_ARCH "x86_64"
#define CU_TRIPLET "x86_64-linux-gnu"
#define CU_TARGET "x86_64-linux"
#define CU_TARGETS CU_TARGET
#define CU_LD_CACHE_ABI 0x0300
#elif defined(__aarch64__)
#define CU_ARCH "aarch64"
#define CU_TRIPLET "aarch64-linux-gnu"
#define CU_TARGET "sbsa-linux"
#define CU_TARGETS CU_TARGET, "aarch64-linux"
#define CU_LD_CACHE_ABI 0x0a00
#elif defined(__powerpc64__)
#define CU_ARCH "ppc64le"
#define CU_TRIPLET "powerpc64le-linux-gnu"
#define CU_TARGET "ppc64le-linux"
#define CU_TARGETS CU_TARGET
#define CU_LD_CACHE_ABI 0x0500
#else
#error "CUDA does not run on this processor"
#endif
