/* The commands that cuenv's own scripts run. Saved scripts name them, so their words must keep their meaning.
 */
#include "config/settings.h"
#include "core/env/apply.h"
#include "core/env/apply_command.h"
#include "core/env/other_toolkits.h"
#include "core/env/root.h"
#include "tui/cli/output.h"
#include "tui/render/switch.h"

/* For ignored_paths. A saved script goes on working while the settings are broken. */
static void try_settings(CuCall *call) {
    cu_settings_load(call->context, NULL);
}

/* The environment that the words after SHELL ask for, or NULL. */
static GStrv read_request(CuCall *call, GError **error) {
    try_settings(call);
    g_ptr_array_add(call->arguments, NULL);
    const char *const *words = (const char *const *)call->arguments->pdata + 1;
    g_autoptr(CuEnvPlan) plan = cu_env_plan_new();
    const CuApplyRequest request = cu_apply_command_read(call->context, words, plan, error);
    if (request == CU_APPLY_STEPS)
        return cu_env_apply(call->context, plan);
    if (request == CU_APPLY_NO_CHANGE)
        return g_strdupv(call->context->env);
    if (request == CU_APPLY_REFUSED)
        return NULL;
    g_autoptr(CuEnvPlan) fresh = cu_env_plan_again(call->context, plan->root, plan->source, error);
    return fresh ? cu_env_apply(call->context, fresh) : NULL;
}

static CuExit apply(CuCall *call, GError **error) {
    const CuShell *shell = cu_shell_find(cu_call_argument(call, 0), error);
    g_auto(GStrv) env = shell ? read_request(call, error) : NULL;
    if (!env) {
        /* The shell that reads this takes its status from the last line. */
        fputs("/bin/false\n", stdout);
        return CU_EXIT_FAILED;
    }
    g_autoptr(GPtrArray) notes = cu_render_all_taken_off(call->context->env, env);
    g_autofree char *changes = cu_shell_changes(shell, call->context->env, env);
    cu_say_all(notes);
    fputs(changes, stdout);
    return CU_EXIT_DONE;
}

/* Prints the list without other toolkits, and then an x, since a shell drops a final line break. */
static CuExit clean_list(CuCall *call, GError **error G_GNUC_UNUSED) {
    try_settings(call);
    const char *name = cu_call_argument(call, 1);
    const char *list = cu_call_argument(call, 2);
    g_autofree char *kept =
        cu_list_without_other_toolkits(call->context, name, list, cu_call_argument(call, 0));
    g_autoptr(GPtrArray) folders = cu_list_taken_off(list, kept, cu_call_argument(call, 3));
    g_autoptr(GPtrArray) notes = cu_strings_new();
    cu_render_taken_off(notes, name, folders);
    cu_say_all(notes);
    printf("%sx", kept);
    return CU_EXIT_DONE;
}

static CuExit check_root(CuCall *call, GError **error) {
    if (!cu_root_check(call->context, cu_call_argument(call, 0), cu_call_argument(call, 1), error))
        return CU_EXIT_FAILED;
    return CU_EXIT_DONE;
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

const CuCommand cu_command_clean_list = {
    .name = "clean-list",
    .arguments = "ROOT NAME LIST BEFORE",
    .least = 4,
    .most = 4,
    .run = clean_list,
    .without_settings = true,
};
