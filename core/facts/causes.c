#include "core/facts/causes.h"

const CuCause cu_causes[] = {
#include "core/facts/causes.rows"
};

const CuComplaint cu_complaints[] = {
#include "core/facts/complaints.rows"
    {0},
};

static const CuGpuBuild gpu_builds[] = {
#include "core/facts/gpu_builds.rows"
};

CuCauseId cu_cause_find(const char *name) {
    CuCauseId id = 0;
    while (id < CU_CAUSE_COUNT && !g_str_equal(cu_causes[id].name, name))
        id++;
    return id;
}

const CuGpuBuild *cu_gpu_build_find(const char *module) {
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_builds); i++)
        if (g_strcmp0(gpu_builds[i].module, module) == 0)
            return &gpu_builds[i];
    return NULL;
}
