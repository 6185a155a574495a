/* sh, bash and zsh. The script carries its own logic, so that sourcing it starts no process. A shell spends
   its time on each command that it reads and runs, so all the variables share one test and one export, and
   only those that the user had set get a turn of their own. The backslashes keep aliases out. */
#include "core/base/kept_program.h"
#include "core/base/text.h"
#include "core/env/root.h"
#include "core/env/shell.h"

#include <string.h>

static const char common_code[] =
#include "core/env/shells/common.sh.shrunk.inc"
    ;
static const char switch_code[] =
#include "core/env/shells/switch.sh.shrunk.inc"
    ;
static const char undo_code[] =
#include "core/env/shells/undo.sh.shrunk.inc"
    ;

/* Sets of step kinds. */
enum {
    LISTS = 1U << CU_ENV_STEP_PREPEND,
    FLAGS = 1U << CU_ENV_STEP_APPEND_FLAGS,
    UNSET = 1U << CU_ENV_STEP_UNSET,
    CLEANED = 1U << CU_ENV_STEP_CLEAN,
    ASSIGNED = 1U << CU_ENV_STEP_SET | LISTS | FLAGS,
    ALL = ASSIGNED | UNSET | CLEANED,
};

/* PATTERN with NAME for each @. printf would take a tenth of the time of a switch here. */
static void write_named(GString *script, const char *pattern, const char *name) {
    for (const char *mark = NULL; (mark = strchr(pattern, '@')); pattern = mark + 1)
        g_string_append(g_string_append_len(script, pattern, mark - pattern), name);
    g_string_append(script, pattern);
}

/* PATTERN, with the name as @, for each step of one of the KINDS. */
static void write_each(GString *script, const CuEnvPlan *plan, guint kinds, const char *pattern) {
    CU_EACH (const CuEnvStep *, step, plan->steps)
        if (kinds & 1U << step->kind)
            write_named(script, pattern, step->name);
}

/* PATH is the one that users change most, so it has a test of its own. */
static void write_all_but_path(GString *script, const CuEnvPlan *plan, const char *pattern) {
    CU_EACH (const CuEnvStep *, step, plan->steps)
        if (!g_str_equal(step->name, "PATH"))
            write_named(script, pattern, step->name);
}

/* VALUE as one word, with "$_root" for the root. */
static void write_value(GString *script, const CuEnvPlan *plan, const char *value) {
    g_auto(GStrv) pieces = g_strsplit(value, plan->root, -1);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *quoted = cu_text_quote(*piece);
        if (piece != pieces)
            g_string_append(script, "\"$_root\"");
        if (**piece)
            g_string_append(script, quoted);
    }
}

static void write_locals(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    g_autofree char *program_path = cu_kept_program(context);
    g_autofree char *program = cu_text_quote(program_path);
    g_autofree char *root = cu_text_quote(plan->root);
    g_autofree char *names = cu_env_plan_names(plan);
    g_autoptr(GString) cleaned = g_string_new(":");
    g_autoptr(GString) their_values = g_string_new(NULL);
    for (const CuVariable *variable = cu_variables; variable->name; variable++) {
        if (variable->on_switch != CU_ON_SWITCH_CLEAN)
            continue;
        g_string_append_printf(cleaned, "%s:", variable->name);
        g_string_append_printf(their_values, "${%s-}:", variable->name);
    }
    g_string_append_printf(script, "\\local _root=%s _program=%s _names=%s _cleaned=%s _before=\"%s\"\n",
                           root, program, names, cleaned->str, their_values->str);
}

/* Afterwards, each variable's _WAS record holds the user's own value. DIGEST names the steps that follow:
   they are skipped if this shell took them last and nothing has changed since. */
static void write_remembering(GString *script, const CuEnvPlan *plan, const char *digest) {
    g_string_append(script, "_cuenv_is_writable \"$_names\" || \\return\n"
                            "if \\[ \"${_CUENV_NAMES-}\" != \"$_names\" ]; then\n"
                            "\\[ -z \"${_CUENV_NAMES-}\" ] || _cuenv_with_undo _cuenv_undo || \\return\n"
                            "_cuenv_remember");
    write_each(script, plan, ALL, " ${@+@}");
    g_string_append(script, "\nelif \\[ \"");
    write_all_but_path(script, plan, "${@+x$@},");
    g_string_append(script, "\" != \"");
    write_all_but_path(script, plan, "${_CUENV_@_NOW-},");
    g_string_append_printf(
        script,
        "\" ]; then _cuenv_with_undo _cuenv_catch_up $_names\n"
        "elif \\[ \"${PATH+x$PATH}\" != \"${_CUENV_PATH_NOW-}\" ]; then _cuenv_with_undo _cuenv_catch_up "
        "PATH\n"
        "elif \\[ \"${_cuenv_applied-},${CUENV_TOOLKIT-}\" = %1$s,%2$s ]; then \\return 0; fi\n"
        "_cuenv_applied=%1$s\n",
        digest, plan->id);
}

static void write_changes(GString *script, const CuEnvPlan *plan) {
    g_string_append(script, "\\export");
    CU_EACH (const CuEnvStep *, step, plan->steps) {
        if (!(ASSIGNED & 1U << step->kind))
            continue;
        g_string_append_printf(script, " \\\n    %s=", step->name);
        write_value(script, plan, step->value);
    }
    g_string_append(script, "\n\\unset");
    write_each(script, plan, UNSET, " @ _CUENV_@_NOW");
    g_string_append(script, "\n\\[ -z \"${_OLD_VIRTUAL_PATH-}\" ] || "
                            "_cuenv_with_undo _cuenv_follow_saved_path \"$PATH\"\n_cuenv_extend_lists");
    write_each(script, plan, LISTS, " ${_CUENV_@_WAS+@}");
    g_string_append(script, "\n_cuenv_extend_flags");
    write_each(script, plan, FLAGS, " ${_CUENV_@_WAS+@}");
    g_string_append(script, "\n_cuenv_clean_lists");
    write_each(script, plan, CLEANED, " ${_CUENV_@_WAS+@}");
    g_string_append(script, "\n\\export \"_CUENV_NAMES=$_names\"");
    write_each(script, plan, ASSIGNED, " \"_CUENV_@_NOW=x$@\"");
}

static void write_switch(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    g_autoptr(GString) changes = g_string_new(NULL);
    write_changes(changes, plan);
    g_autofree char *identity = g_strconcat(plan->root, changes->str, NULL);
    g_autofree char *digest = cu_text_digest(identity);
    g_string_append(script, "_cuenv_switch() {\n");
    write_locals(script, context, plan);
    write_remembering(script, plan, digest);
    g_string_append_printf(script, "%s\n}\n%s", changes->str, switch_code);
}

static void write_variables_that_hold(GString *script, CuHolds holds) {
    for (const CuVariable *variable = cu_variables; variable->name; variable++)
        if (variable->holds == holds)
            g_string_append_printf(script, "%s:", variable->name);
}

static void write_undo_code(GString *script) {
    g_string_append(script, "_cuenv_undo_code='\\local _lists=:");
    write_variables_that_hold(script, CU_HOLDS_LIST);
    g_string_append(script, " _flags=:");
    write_variables_that_hold(script, CU_HOLDS_FLAGS);
    g_string_append_printf(script, "\n%s'\n", undo_code);
}

static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    if (plan->root)
        write_switch(script, context, plan);
    g_string_append(script, common_code);
    write_undo_code(script);
    if (!plan->root) {
        g_string_append(script, "_cuenv_run _cuenv_with_undo _cuenv_undo\n");
        return;
    }
    g_autofree char *guard = cu_root_guard(context, plan->root, plan->source);
    g_string_append_printf(script,
                           "# Change nothing if the toolkit has gone, or has become another release.\n"
                           "%s && _cuenv_run _cuenv_switch\n",
                           guard);
}

static char *assignment(const char *name, const char *value) {
    if (!value)
        return g_strconcat("unset ", name, NULL);
    g_autofree char *quoted = cu_text_quote(value);
    return g_strdup_printf("export %s=%s", name, quoted);
}

const CuShell cu_shell_posix = {
    .names = {"sh", "bash", "zsh", "dash", "ash"},
    .source = ".",
    .unalias = "\\",
    .then = "\n",
    .quote = cu_text_quote,
    .assignment = assignment,
    .write_plan = write_plan,
};
