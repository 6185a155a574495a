#include "core/env/shell.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/apply.h"
#include "core/env/root.h"

#include <string.h>

const CuShell *cu_shell_at(guint index) {
    static const CuShell *const shells[] = {&cu_shell_posix, &cu_shell_fish, &cu_shell_csh};
    return index < G_N_ELEMENTS(shells) ? shells[index] : NULL;
}

const CuShell *cu_shell_find(const char *name, GError **error) {
    for (guint i = 0; cu_shell_at(i); i++)
        if (g_strv_contains(cu_shell_at(i)->names, cu_path_name(name)))
            return cu_shell_at(i);
    cu_error_set(error, "unknown shell '%s': choose sh, bash, zsh, fish, csh or tcsh", name);
    return NULL;
}

const CuShell *cu_shell_of_user(const CuContext *context) {
    const char *name = cu_context_get(context, "SHELL");
    const CuShell *shell = name ? cu_shell_find(name, NULL) : NULL;
    return shell ? shell : &cu_shell_posix;
}

char *cu_shell_script(const CuShell *shell, const CuContext *context, const CuEnvPlan *plan) {
    GString *script = g_string_new(NULL);
    if (plan->root)
        g_string_printf(script, "# Switches this shell to %s.\n", plan->title);
    else
        g_string_assign(script, "# Undoes any switch that cuenv made in this shell.\n");
    g_string_append(
        script,
        "# Written by cuenv, format 1. It can be sourced any number of times. Edits will be lost.\n\n");
    shell->write_plan(script, context, plan);
    return g_string_free(script, FALSE);
}

void cu_shell_assign(const CuShell *shell, GString *script, const char *name, const char *value) {
    g_autofree char *quoted = value ? shell->quote(value) : NULL;
    if (value)
        g_string_append_printf(script, "%s %s%s%s\n", shell->assign, name, shell->between, quoted);
    else
        g_string_append_printf(script, "%s %s\n", shell->erase, name);
}

char *cu_shell_changes(const CuShell *shell, GStrv from, GStrv to) {
    GString *script = g_string_new(NULL);
    for (char **entry = from; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (cu_variable_is_valid(name) && !g_environ_getenv(to, name))
            cu_shell_assign(shell, script, name, NULL);
    }
    for (char **entry = to; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (cu_variable_is_valid(name) && !g_strv_contains((const char *const *)from, *entry))
            cu_shell_assign(shell, script, name, g_environ_getenv(to, name));
    }
    return g_string_free(script, FALSE);
}

static void write_words(const CuShell *shell, GString *script, const char *verb, const char *name,
                        const char *value) {
    g_autofree char *quoted_name = shell->quote(name);
    g_autofree char *quoted_value = shell->quote(value);
    g_string_append_printf(script, " \\\n    %s %s %s", verb, quoted_name, quoted_value);
}

void cu_shell_write_apply(const CuShell *shell, GString *script, const CuContext *context,
                          const CuEnvPlan *plan) {
    g_autofree char *path = cu_context_program(context);
    g_autofree char *program = shell->quote(path);
    g_string_append_printf(script, "%s apply -- %s", program, shell->names[0]);
    if (plan->root)
        write_words(shell, script, "check", plan->root, plan->source);
    CU_EACH (const CuEnvStep *, step, plan->steps)
        write_words(shell, script, cu_step_verb(step->kind), step->name, step->value);
}

GStrv cu_shell_apply(const CuContext *context, const char *const *words, GError **error) {
    g_autoptr(CuEnvPlan) plan = cu_env_plan_new();
    for (; words[0] && words[1] && words[2]; words += 3) {
        CuEnvStepKind kind = 0;
        while (kind < CU_ENV_STEP_KINDS && !g_str_equal(words[0], cu_step_verb(kind)))
            kind++;
        if (g_str_equal(words[0], "check")) {
            if (!cu_root_check(context, words[1], words[2], error))
                return NULL;
        } else if (kind < CU_ENV_STEP_KINDS && cu_variable_is_valid(words[1])) {
            cu_env_plan_add(plan, kind, words[1], words[2]);
        } else {
            break;
        }
    }
    if (!*words)
        return cu_env_apply(context, plan);
    cu_error_set(
        error, "this script has a step that cuenv does not know, '%s': write it again with `cuenv --select`",
        *words);
    return NULL;
}
