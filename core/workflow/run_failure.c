#include "core/workflow/run_failure.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/makefile_variables.h"
#include "core/workflow/run_toolkit.h"

#include <stdio.h>
#include <unistd.h>

CuExplanation *cu_run_explain(const CuContext *context, const char *const *command, GStrv env, int fd,
                              GError **error) {
    CuContext switched = *context;
    switched.env = env;
    g_autoptr(CuPythonEnv) python = cu_run_named_python(context, command);
    const CuExplainRequest request = {.python = python ? python->prefix : NULL};
    return cu_doctor_explain_log(&switched, fd, request, error);
}

CuExplanation *cu_run_explain_text(const CuContext *context, const char *const *command, GStrv env,
                                   const GString *output, GError **error) {
    FILE *file = tmpfile();
    g_auto(CuFd) fd = file ? dup(fileno(file)) : -1;
    if (file)
        fclose(file);
    if (fd < 0 || pwrite(fd, output->str, output->len, 0) != (ssize_t)output->len) {
        cu_error_set_errno(error, "cannot keep the command's output");
        return NULL;
    }
    return cu_run_explain(context, command, env, fd, error);
}

static bool only_builds(const char *const *command) {
    const char *program = cu_path_name(*command);
    return cu_program_is_make(program) || g_str_equal(program, "ninja") || g_str_equal(program, "ctest") ||
           g_strv_contains(command, "--build");
}

static bool undoes_configuration(const CuFinding *finding) {
    CU_EACH (const CuFixStep *, step, finding->steps)
        for (const char *const *path = step->words; step->kind == CU_FIX_DELETE && path && *path; path++)
            if (g_str_equal(cu_path_name(*path), "CMakeCache.txt"))
                return true;
    return false;
}

void cu_run_keep_mendable(GPtrArray *findings, const char *const *command) {
    for (guint i = findings->len; i-- > 0;) {
        const CuFinding *finding = findings->pdata[i];
        CU_EACH (CuFixStep *, step, finding->steps)
            if (step->kind == CU_FIX_EXEC)
                step->kind = CU_FIX_SELECT;
        /* Only the user knows the options with which to configure again. */
        if (only_builds(command) && undoes_configuration(finding))
            g_ptr_array_remove_index(findings, i);
    }
}
