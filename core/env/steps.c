#include "core/env/steps.h"

#include "core/base/text.h"

static void free_step(void *data) {
    CuEnvStep *step = data;
    g_free(step->name);
    g_free(step->value);
    g_free(step);
}

CuEnvPlan *cu_env_plan_new(void) {
    CuEnvPlan *plan = g_new0(CuEnvPlan, 1);
    plan->steps = g_ptr_array_new_with_free_func(free_step);
    plan->notes = cu_strings_new();
    return plan;
}

void cu_env_plan_free(CuEnvPlan *plan) {
    g_free(plan->id);
    g_free(plan->title);
    g_free(plan->source);
    g_free(plan->root);
    g_ptr_array_unref(plan->steps);
    g_ptr_array_unref(plan->notes);
    g_free(plan);
}

CuEnvStep *cu_env_plan_find(const CuEnvPlan *plan, const char *name) {
    CU_EACH (CuEnvStep *, step, plan->steps)
        if (g_str_equal(step->name, name))
            return step;
    return NULL;
}

void cu_env_plan_add(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *value) {
    CuEnvStep *earlier = cu_env_plan_find(plan, name);
    if (earlier) {
        char *replaced = earlier->value;
        earlier->kind = kind;
        earlier->value = g_strdup(value);
        g_free(replaced);
        return;
    }
    CuEnvStep *step = g_new(CuEnvStep, 1);
    *step = (CuEnvStep){kind, g_strdup(name), g_strdup(value)};
    g_ptr_array_add(plan->steps, step);
}

char *cu_env_plan_names(const CuEnvPlan *plan) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    CU_EACH (const CuEnvStep *, step, plan->steps)
        g_ptr_array_add(names, step->name);
    return cu_strings_join(names, ":");
}

void cu_env_plan_add_in_root(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *pattern) {
    g_auto(GStrv) pieces = g_strsplit(pattern, "@", -1);
    g_autofree char *value = g_strjoinv(plan->root, pieces);
    cu_env_plan_add(plan, kind, name, value);
}

void cu_env_plan_add_library_path(CuEnvPlan *plan) {
    cu_env_plan_add_in_root(plan, CU_ENV_STEP_PREPEND, "LD_LIBRARY_PATH", "@/lib64");
}
