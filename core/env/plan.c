#include "core/env/plan.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/root.h"
#include "core/env/root_files.h"
#include "core/toolkit/driver.h"
#include "core/toolkit/examine.h"
#include "core/toolkit/host_compiler.h"
#include "core/toolkit/spec.h"

#include <string.h>

/* Between them: PyTorch, CuPy, Numba, Meson, JAX, CMake's two modules and the Rust crates. */
static const char *const root_variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT",
                                             "CUDA_TOOLKIT_ROOT_DIR"};

/* Each outranks the root for some tool, so one left from another toolkit would mix the two. */
static const char *const overrides[] = {
    "CUDACXX",       "NVCC",          "PYTORCH_NVCC",  "CUDA_NVCC_EXECUTABLE", "CUDA_TOOLKIT_ROOT",
    "CUDA_BIN_PATH", "CUDA_INC_PATH", "CUDA_LIB_PATH", "CUDARC_CUDA_VERSION",  "TRITON_PTXAS_PATH"};

const char *cu_step_verb(CuEnvStepKind kind) {
    static const char *const verbs[] = {"set", "unset", "prepend", "libraries"};
    return verbs[kind];
}

char cu_variable_separator(const char *name) {
    static const char *const lists[] = {"PATH",
                                        "CPATH",
                                        "C_INCLUDE_PATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH",
                                        "PKG_CONFIG_PATH",
                                        "LD_LIBRARY_PATH",
                                        "LD_RUN_PATH",
                                        NULL};
    static const char *const flags[] = {"LDFLAGS", "NVCC_APPEND_FLAGS", NULL};
    if (g_strv_contains(lists, name))
        return ':';
    return g_strv_contains(flags, name) ? ' ' : '\0';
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
        g_ptr_array_add(names, step->kind == CU_ENV_STEP_LIBRARIES ? CU_LIBRARY_VARIABLES : step->name);
    return cu_strings_join(names, ":");
}

const CuEnvStep *cu_env_plan_watched_step(const CuEnvPlan *plan) {
    CU_EACH (const CuEnvStep *, step, plan->steps)
        if (step->kind == CU_ENV_STEP_LIBRARIES && g_str_has_prefix(step->name, "auto"))
            return step;
    return NULL;
}

/* In PATTERN, each @ is the root. */
static void add_in_root(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *pattern) {
    g_auto(GStrv) pieces = g_strsplit(pattern, "@", -1);
    g_autofree char *value = g_strjoinv(plan->root, pieces);
    cu_env_plan_add(plan, kind, name, value);
}

static void add_search_paths(CuEnvPlan *plan, const CuToolkit *toolkit) {
    add_in_root(plan, CU_ENV_STEP_PREPEND, "PATH", "@/bin");
    /* System folders, so that NVIDIA's headers draw no warnings. CPATH outranks them, and loses other
     * toolkits. */
    const char *headers = cu_root_has_cccl_folder(toolkit) ? "@/" CU_ROOT_HEADERS ":@/" CU_ROOT_HEADERS
                                                             "/cccl"
                                                           : "@/" CU_ROOT_HEADERS;
    add_in_root(plan, CU_ENV_STEP_PREPEND, "C_INCLUDE_PATH", headers);
    add_in_root(plan, CU_ENV_STEP_PREPEND, "CPLUS_INCLUDE_PATH", headers);
    add_in_root(plan, CU_ENV_STEP_PREPEND, "CPATH", "");
    add_in_root(plan, CU_ENV_STEP_PREPEND, "LIBRARY_PATH", "@/lib64:@/lib64/stubs");
    add_in_root(plan, CU_ENV_STEP_PREPEND, "PKG_CONFIG_PATH", "@/lib64/pkgconfig");
}

static void add_libraries(CuEnvPlan *plan, const CuSettings *settings) {
    const bool fits_in_flags = cu_text_is_plain(plan->root) && !strchr(plan->root, ',');
    g_autofree char *mode =
        g_strconcat(cu_library_path_names[settings->library_path], settings->run_path ? "+run-path" : "",
                    settings->run_path && fits_in_flags ? "+flags" : "", NULL);
    add_in_root(plan, CU_ENV_STEP_LIBRARIES, mode, "@/lib64");
}

static void add_compilers(CuEnvPlan *plan, const CuContext *context, const CuToolkit *toolkit) {
    if (!toolkit->can_compile) {
        cu_strings_add(
            plan->notes,
            "this toolkit is runtime-only: it runs programs, but has no nvcc with headers to build them");
        return;
    }
    add_in_root(plan, CU_ENV_STEP_SET, "CUDACXX", "@/bin/nvcc");
    g_auto(CuHostCompiler) host = cu_host_compiler_choose(context, toolkit);
    if (host.replacement) {
        cu_env_plan_add(plan, CU_ENV_STEP_SET, "CUDAHOSTCXX", host.replacement);
        cu_env_plan_add(plan, CU_ENV_STEP_SET, "NVCC_CCBIN", host.replacement);
        cu_strings_add(plan->notes, "gcc %u is too new for this toolkit, so nvcc will use %s",
                       host.default_major, host.replacement);
    } else if (host.too_new) {
        cu_strings_add(plan->notes, "gcc %u is too new for this toolkit: install g++-%u, then select again",
                       host.default_major, toolkit->gcc_max);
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
    for (size_t i = 0; i < G_N_ELEMENTS(root_variables); i++)
        cu_env_plan_add(plan, CU_ENV_STEP_SET, root_variables[i], plan->root);
    /* One Rust crate reads roots here, and its successor library folders. */
    add_in_root(plan, CU_ENV_STEP_SET, "CUDA_LIBRARY_PATH", "@:@/lib64");
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++)
        cu_env_plan_add(plan, CU_ENV_STEP_UNSET, overrides[i], "");
    add_compilers(plan, context, toolkit);
    CU_EACH (const CuExtraVariable *, variable, context->settings->variables)
        if (spec_covers(context, variable->spec, toolkit))
            cu_env_plan_add(plan, CU_ENV_STEP_SET, variable->name, variable->value);
    add_search_paths(plan, toolkit);
    add_libraries(plan, context->settings);
    add_warnings(plan, context, toolkit);
    return g_steal_pointer(&plan);
}
