/* What the sources of toolkits publish. Each table explains its own fields. */
#pragma once

#include "core/base/version.h"

typedef enum {
#include "core/facts/cpus.ids"
    CU_CPU_COUNT,
} CuCpuId;

typedef struct {
    const char *name;
    const char *machine;
    const char *marker;
    const char *subdir;
    const char *variant;
    const char *redist;
    const char *target;
    const char *runfile_suffix;
    CuVersion until;
    CuCpuId successor;
} CuCpu;

extern const CuCpu cu_cpus[CU_CPU_COUNT];
/* The processor whose builds of RELEASE run on CPU. */
CuCpuId cu_cpu_for_release(CuCpuId cpu, CuVersion release);

typedef struct {
    CuVersion release;
    const char *sums;
} CuRunfile;

/* Ends with a row whose release is unknown. */
extern const CuRunfile cu_runfiles[];
/* Whether every release that starts with WANTED comes only as a .run installer. */
bool cu_release_is_runfile_only(CuVersion wanted);

#define CU_NEWEST_VERSION ((CuVersion){{G_MAXUINT}, 1})
/* The oldest architecture that a version of a package runs on, or 0 if it has no limit of its own. */
guint cu_package_oldest_gpu(const char *name, CuVersion version);

typedef enum {
#include "core/facts/conda_names.ids"
} CuCondaGroup;

/* Ends with NULL. */
const char *const *cu_conda_names(CuCondaGroup group);
