/* The commands that cuenv's own scripts run. Saved scripts name them, so their words must keep their meaning.
 */
#include "core/env/root.h"
#include "core/env/shell.h"
#include "tui/cli/output.h"

static CuExit apply(CuCall *call, GError **error) {
    const CuShell *shell = cu_shell_find(cu_call_argument(call, 0), error);
    g_ptr_array_add(call->arguments, NULL);
    g_auto(GStrv) env =
        shell ? cu_shell_apply(call->context, (const char *const *)call->arguments->pdata + 1, error) : NULL;
    /* The shell that reads this takes its status from the last line. */
    g_autofree char *changes =
        env ? cu_shell_changes(shell, call->context->env, env) : g_strdup("/bin/false\n");
    fputs(changes, stdout);
    return env ? CU_EXIT_DONE : CU_EXIT_FAILED;
}

static CuExit check_root(CuCall *call, GError **error) {
    return cu_root_check(call->context, cu_call_argument(call, 0), cu_call_argument(call, 1), error)
               ? CU_EXIT_DONE
               : CU_EXIT_FAILED;
}

const CuCommand cu_command_apply = {
    .name = "apply",
    .arguments = "SHELL [VERB NAME VALUE]...",
    .least = 1,
    .most = CU_ANY_NUMBER,
    .run = apply,
    .without_settings = true,
};

const CuCommand cu_command_check_root = {
    .name = "check-root",
    .arguments = "ROOT INSTALL",
    .least = 2,
    .most = 2,
    .run = check_root,
    .without_settings = true,
};
