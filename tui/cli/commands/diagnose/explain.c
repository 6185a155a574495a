#include "core/base/files.h"
#include "core/doctor/doctor.h"
#include "tui/cli/output.h"

#include <fcntl.h>
#include <unistd.h>

static CuExit run(CuCall *call, GError **error) {
    const char *path = cu_call_argument(call, 0);
    const bool named = path && !g_str_equal(path, "-");
    /* Not cu_file_open: a log may be a pipe, as from <(make 2>&1). */
    g_auto(CuFd) fd = named ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (named && fd < 0) {
        cu_error_set_errno(error, "cannot read %s", path);
        return CU_EXIT_FAILED;
    }
    if (!named && isatty(STDIN_FILENO))
        cu_say("paste the output of the failed command, then press Ctrl-D");
    g_autoptr(GPtrArray) findings = cu_doctor_explain(call->context, named ? fd : STDIN_FILENO, error);
    return findings ? cu_output_findings(call, findings, "Nothing in this log points to CUDA's set-up.")
                    : CU_EXIT_FAILED;
}

const CuCommand cu_command_explain = {
    .name = "explain",
    .arguments = "[FILE]",
    .summary = "Read the output of a failed build or run, and name the cause",
    .example = "make 2>&1 | cuenv explain",
    .most = 1,
    .options = (const CuOption[]){CU_OPTION_JSON, {0}},
    .run = run,
};
