#include "core/facts/downloads.h"

#include "core/base/text.h"

const CuCpu cu_cpus[CU_CPU_COUNT] = {
#include "core/facts/cpus.rows"
};

const CuRunfile cu_runfiles[] = {
#include "core/facts/runfiles.rows"
    {.sums = NULL},
};

static const struct {
    const char *const *packages;
    CuVersion since;
    guint oldest_gpu;
} gpu_limits[] = {
#include "core/facts/gpu_limits.rows"
};

static const struct {
    const char *group;
    const char *const *names;
} conda_groups[] = {
#include "core/facts/conda_names.rows"
};

CuCpuId cu_cpu_for_release(CuCpuId cpu, CuVersion release) {
    const CuVersion until = cu_cpus[cpu].until;
    return until.count && cu_version_compare(release, until) >= 0 ? cu_cpus[cpu].successor : cpu;
}

bool cu_release_is_runfile_only(CuVersion wanted) {
    const CuVersion last = cu_runfiles[G_N_ELEMENTS(cu_runfiles) - 2].release;
    const bool has_later_updates = wanted.count < last.count && cu_version_starts_with(last, wanted);
    return wanted.count && !has_later_updates && cu_version_compare(wanted, last) <= 0;
}

guint cu_package_oldest_gpu(const char *name, CuVersion version) {
    guint oldest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_limits); i++)
        if (cu_version_compare(version, gpu_limits[i].since) >= 0 &&
            cu_text_matches(name, gpu_limits[i].packages))
            oldest = MAX(oldest, gpu_limits[i].oldest_gpu);
    return oldest;
}

const char *const *cu_conda_names(CuCondaGroup group) {
    return conda_groups[group].names;
}
