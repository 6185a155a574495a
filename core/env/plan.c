#include "core/env/plan.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/build_variables.h"
#include "core/env/root.h"
#include "core/facts/variables.h"
#include "core/toolkit/driver.h"
#include "core/toolkit/examine.h"
#include "core/toolkit/spec.h"

#include <string.h>

const char *cu_step_verb(CuEnvStepKind kind) {
    static const char *const verbs[] = {"set", "unset", "prepend", "append-flags", "clean"};
    return verbs[kind];
}

char cu_variable_separator(const char *name) {
    switch (cu_variable_holds(name)) {
    case CU_HOLDS_LIST:
        return ':';
    case CU_HOLDS_FLAGS:
        return ' ';
    default:
        return '\0';
    }
}

bool cu_variable_is_valid(const char *name) {
    return *name && !g_ascii_isdigit(*name) &&
           !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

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

void cu_env_plan_add(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *value) {
    for (guint i = plan->steps->len; i-- > 0;)
        if (g_str_equal(((const CuEnvStep *)plan->steps->pdata[i])->name, name))
            g_ptr_array_remove_index(plan->steps, i);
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

static void add_table_steps(CuEnvPlan *plan) {
    for (const CuVariable *variable = cu_variables; variable->name; variable++) {
        if (variable->on_switch == CU_ON_SWITCH_ROOT)
            cu_env_plan_add(plan, CU_ENV_STEP_SET, variable->name, plan->root);
        else if (variable->on_switch == CU_ON_SWITCH_UNSET)
            cu_env_plan_add(plan, CU_ENV_STEP_UNSET, variable->name, "");
        else if (variable->on_switch == CU_ON_SWITCH_CLEAN)
            cu_env_plan_add(plan, CU_ENV_STEP_CLEAN, variable->name, "");
    }
}

static bool spec_covers(const CuContext *context, const char *spec, const CuToolkit *toolkit) {
    spec = cu_spec_expand(context, spec);
    if (g_str_equal(spec, "*") || g_str_equal(spec, toolkit->id) ||
        cu_version_starts_with(toolkit->version, cu_version_parse_release(spec)))
        return true;
    g_autofree char *path = cu_context_expand(context, spec);
    g_autofree char *real = strchr(spec, '/') ? cu_path_real(path) : NULL;
    return g_strcmp0(real, toolkit->root) == 0;
}

static void add_warnings(CuEnvPlan *plan, const CuContext *context, const CuToolkit *toolkit) {
    g_autoptr(CuDriver) driver = cu_driver_load(context);
    const CuFitness fitness = cu_driver_fitness(driver, toolkit->version);
    if (fitness.runs == CU_RUNS_NO)
        cu_strings_add(plan->notes, "its programs will not run on this machine: %s", fitness.reason);
    if (toolkit->problems->len || cu_toolkit_count(toolkit, CU_STATUS_MISMATCH))
        cu_strings_add(plan->notes, "some of its parts are damaged or disagree: see `cuenv show %s`",
                       toolkit->id);
}

CuEnvPlan *cu_env_plan_for(const CuContext *context, const CuToolkit *toolkit, const char *roots,
                           GError **error) {
    g_autoptr(CuEnvPlan) plan = cu_env_plan_new();
    if (!toolkit)
        return g_steal_pointer(&plan);
    plan->root = cu_root_prepare(context, toolkit, roots, error);
    if (!plan->root)
        return NULL;
    plan->id = g_strdup(toolkit->id);
    plan->title = cu_toolkit_describe(toolkit);
    plan->source = g_strdup(toolkit->root);
    cu_env_plan_add(plan, CU_ENV_STEP_SET, "CUENV_TOOLKIT", toolkit->id);
    cu_env_plan_add(plan, CU_ENV_STEP_SET, "CUENV_VERSION", cu_version_text(toolkit->version).text);
    add_table_steps(plan);
    /* One Rust crate reads roots here, and its successor library folders. */
    cu_env_plan_add_in_root(plan, CU_ENV_STEP_SET, "CUDA_LIBRARY_PATH", "@:@/lib64");
    cu_build_variables_add(plan, context, toolkit);
    if (context->settings->library_path == CU_LIBRARY_PATH_ALWAYS)
        cu_env_plan_add_in_root(plan, CU_ENV_STEP_PREPEND, "LD_LIBRARY_PATH", "@/lib64");
    CU_EACH (const CuExtraVariable *, variable, context->settings->variables)
        if (spec_covers(context, variable->spec, toolkit))
            cu_env_plan_add(plan, CU_ENV_STEP_SET, variable->name, variable->value);
    add_warnings(plan, context, toolkit);
    return g_steal_pointer(&plan);
}
