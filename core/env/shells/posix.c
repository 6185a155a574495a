/* sh, bash and zsh. The script carries its own logic, so that sourcing it starts no process. */
#include "core/base/text.h"
#include "core/env/root.h"
#include "core/env/shell.h"

static const char runtime[] =
#include "core/env/shells/runtime.sh.inc"
    ;
static const char libraries[] =
#include "core/env/shells/libraries.sh.inc"
    ;
static const char watch[] =
#include "core/env/shells/watch.sh.inc"
    ;
static const char unwatch[] =
#include "core/env/shells/unwatch.sh.inc"
    ;

static void write_step(GString *script, const char *verb, const CuStep *step) {
    g_autofree char *value = step->kind == CU_STEP_UNSET ? NULL : cu_text_quote(step->value);
    g_string_append_printf(script, "    _cuenv_%s %s%s%s\n", verb, step->name, value ? " " : "",
                           value ? value : "");
}

static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    if (!plan->root) {
        g_string_append_printf(script, "%s%s\n_cuenv_run _cuenv_undo\n_cuenv_unwatch\n", runtime, unwatch);
        return;
    }
    const CuStep *watched = cu_env_plan_watched_step(plan);
    g_autofree char *names = cu_env_plan_names(plan);
    g_autofree char *guard = cu_root_guard(context, plan->root, plan->source);
    g_string_append_printf(script, "_cuenv_switch() {\n    _cuenv_undo %s\n", names);
    CU_EACH (const CuStep *, step, plan->steps)
        write_step(script, cu_step_verb(step->kind), step);
    if (watched)
        write_step(script, "watch", watched);
    g_string_append_printf(script, "}\n\n%s%s%s\n", runtime, libraries, watched ? watch : "");
    g_string_append_printf(script,
                           "# Change nothing if the toolkit has gone, or has become another release.\n%s "
                           "&&\n    _cuenv_run _cuenv_switch\n",
                           guard);
}

const CuShell cu_shell_posix = {
    {"sh", "bash", "zsh", "dash", "ash"}, ".", cu_text_quote, write_plan, "export", "=", "unset"};
