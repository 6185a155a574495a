#include "core/env/exec.h"

#include "core/base/files.h"
#include "core/env/apply.h"
#include "core/env/selection.h"
#include "core/facts/components.h"
#include "core/link/loader.h"

#include <string.h>

static GPtrArray *trace_program(const CuContext *context, const char *program) {
    g_autofree char *path = strchr(program, '/') ? g_canonicalize_filename(program, context->cwd)
                                                 : cu_context_find_program(context, program);
    return path ? cu_loader_trace(context, path, NULL) : NULL;
}

static bool needs_library_path(const CuContext *context, const char *root, const char *program) {
    g_autoptr(GPtrArray) trace = trace_program(context, program);
    if (!trace)
        return false;
    g_autofree char *libraries = cu_path(root, "lib64");
    bool lacks_run_path = false;
    bool has_run_path = false;
    CU_EACH (const CuLoaded *, loaded, trace) {
        if (!loaded->requester || !cu_is_cuda_library(loaded->name) ||
            !cu_folder_has(libraries, loaded->name))
            continue;
        if (!loaded->path)
            return true;
        const bool is_by_run_path =
            loaded->found_by.by == CU_BY_RUNPATH || loaded->found_by.by == CU_BY_RPATH;
        /* CUDA's libraries find each other through run paths of their own, which say nothing of the program.
         */
        const bool is_for_cuda = loaded->requester->requester && cu_is_cuda_library(loaded->requester->name);
        has_run_path |= is_by_run_path && !is_for_cuda;
        lacks_run_path |= !is_by_run_path && !is_for_cuda;
    }
    /* The variable would outrank a run path, and the program starts without it. */
    return lacks_run_path && !has_run_path;
}

GStrv cu_env_for_command(const CuContext *context, CuEnvPlan *plan, const char *program) {
    CuContext switched = *context;
    switched.env = cu_env_apply(context, plan);
    if (plan->root && context->settings->library_path == CU_LIBRARY_PATH_AUTO &&
        needs_library_path(&switched, plan->root, program)) {
        cu_env_plan_add_library_path(plan);
        g_strfreev(switched.env);
        switched.env = cu_env_apply(context, plan);
    }
    /* A selection that the command makes is not this shell's. */
    return g_environ_unsetenv(switched.env, CU_NOTICE_VARIABLE);
}
