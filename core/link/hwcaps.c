#include "core/link/hwcaps.h"

#include "core/base/version.h"

#include <gnu/libc-version.h>
#include <string.h>

#define HWCAPS "glibc-hwcaps/"

static const char *const subfolders[] = {HWCAPS "x86-64-v4", HWCAPS "x86-64-v3", HWCAPS "x86-64-v2", "",
                                         NULL};

/* The level of the x86-64 psABI, by the features that tell real processors apart. */
static int processor_level(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return 4;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
        return 3;
    if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
        return 2;
#endif
    return 1;
}

const char *const *cu_hwcaps_subfolders(void) {
    const CuVersion first_glibc = {{2, 33}, 2};
    const bool is_supported =
        cu_version_compare(cu_version_scan(gnu_get_libc_version(), NULL), first_glibc) >= 0;
    const int level = is_supported ? processor_level() : 1;
    return &subfolders[4 - level];
}

int cu_hwcaps_rank(const char *path) {
    const char *const *usable = cu_hwcaps_subfolders();
    int rank = 0;
    for (; *usable[rank]; rank++)
        if (strstr(path, usable[rank]))
            return rank;
    return strstr(path, "/" HWCAPS) ? -1 : rank;
}
