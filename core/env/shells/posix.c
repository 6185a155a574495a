/* sh, bash and zsh. The script carries its own logic, so that sourcing it starts no process. A shell spends
   most of its time here on parsing and on each command, so rare code is kept as text until it is needed, and
   the variables that are set whole share one test and one export. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/root.h"
#include "core/env/shell.h"

static const char runtime[] =
#include "core/env/shells/runtime.sh.inc"
    ;
/* These two go between single quotes, and so have none. */
static const char filter[] =
#include "core/env/shells/filter.sh.inc"
    ;
static const char restore[] =
#include "core/env/shells/restore.sh.inc"
    ;

/* PATTERN, with the name as %1$s and the quoted value as %2$s, for each step of the KINDS in the mask. */
static void write_each(GString *script, const CuEnvPlan *plan, guint kinds, const char *pattern) {
    CU_EACH (const CuEnvStep *, step, plan->steps) {
        g_autofree char *value = kinds & (1U << step->kind) ? cu_text_quote(step->value) : NULL;
        if (value)
            g_string_append_printf(script, pattern, step->name, value);
    }
}

static void write_whole_variables(GString *script, const CuEnvPlan *plan) {
    const guint both = 1U << CU_ENV_STEP_SET | 1U << CU_ENV_STEP_UNSET;
    g_string_append(script, "    # Remember the user's own values.\n    [ \"");
    write_each(script, plan, both, "${%1$s+x$%1$s},");
    g_string_append(script, "\" = \"");
    write_each(script, plan, both, "${_CUENV_%1$s_NOW-},");
    g_string_append(script, "\" ] ||\n        for _entry in");
    write_each(script, plan, both, " %1$s");
    g_string_append(script, "; do _cuenv_recall $_entry || _cuenv_keep; done\n    export");
    write_each(script, plan, 1U << CU_ENV_STEP_SET, " \\\n        %1$s=%2$s");
    g_string_append(script, "\n    export");
    write_each(script, plan, 1U << CU_ENV_STEP_SET, " \"_CUENV_%1$s_NOW=x$%1$s\"");
    g_string_append(script, "\n    unset");
    write_each(script, plan, 1U << CU_ENV_STEP_UNSET, " %1$s _CUENV_%1$s_NOW");
    g_string_append_c(script, '\n');
}

static void write_switch(GString *script, const CuEnvPlan *plan) {
    g_autofree char *names = cu_env_plan_names(plan);
    g_string_append_printf(script,
                           "_cuenv_switch() {\n    _kept=%s\n"
                           "    [ \"${_CUENV_NAMES-}\" = \"$_kept\" ] || { set -- \"$_kept\" && _cuenv_undo "
                           "&& export \"_CUENV_NAMES=$1\"; }\n",
                           names);
    write_whole_variables(script, plan);
    write_each(script, plan, 1U << CU_ENV_STEP_PREPEND | 1U << CU_ENV_STEP_CLEAN,
               "    _cuenv_prepend %1$s %2$s\n");
    write_each(script, plan, 1U << CU_ENV_STEP_APPEND_FLAGS, "    _cuenv_append %1$s %2$s\n");
    CU_EACH (const CuEnvStep *, step, plan->steps) {
        g_autofree char *folders = cu_text_quote(step->value);
        if (g_str_equal(step->name, "PATH"))
            g_string_append_printf(script, "    [ -z \"${_OLD_VIRTUAL_PATH-}\" ] || _cuenv_follow %s\n",
                                   folders);
    }
    g_string_append(script, "}\n\n");
}

static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    if (!plan->root) {
        g_string_append_printf(script,
                               "%s_cuenv_restore='%s'\n_cuenv_run _cuenv_undo\n_cuenv_run _cuenv_follow\n",
                               runtime, restore);
        return;
    }
    g_autofree char *guard = cu_root_guard(context, plan->root, plan->source);
    write_switch(script, plan);
    g_string_append_printf(script, "%s_cuenv_filter='%s'\n_cuenv_restore='%s'\n\n", runtime, filter, restore);
    g_string_append_printf(script,
                           "# Change nothing if the toolkit has gone, or has become another release.\n%s "
                           "&&\n    _cuenv_run _cuenv_switch\n",
                           guard);
}

const CuShell cu_shell_posix = {
    {"sh", "bash", "zsh", "dash", "ash"}, ".", cu_text_quote, write_plan, "export", "=", "unset"};
