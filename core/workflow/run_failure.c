#include "core/workflow/run_failure.h"

#include "core/base/files.h"
#include "core/doctor/doctor.h"

#include <stdio.h>
#include <unistd.h>

GPtrArray *cu_run_explain(const CuContext *context, GStrv env, int fd, GError **error) {
    CuContext switched = *context;
    switched.env = env;
    return cu_doctor_explain(&switched, fd, error);
}

GPtrArray *cu_run_explain_text(const CuContext *context, GStrv env, const GString *output, GError **error) {
    FILE *file = tmpfile();
    g_auto(CuFd) fd = file ? dup(fileno(file)) : -1;
    if (file)
        fclose(file);
    if (fd < 0 || pwrite(fd, output->str, output->len, 0) != (ssize_t)output->len) {
        cu_error_set_errno(error, "cannot keep the command's output");
        return NULL;
    }
    return cu_run_explain(context, env, fd, error);
}
