#include "core/env/shell.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

/* How the second line of every script starts. */
#define FORMAT_MARK "# Written by cuenv, format "

const CuShell *cu_shell_at(guint index) {
    static const CuShell *const shells[] = {&cu_shell_fish, &cu_shell_csh, &cu_shell_posix};
    return index < G_N_ELEMENTS(shells) ? shells[index] : NULL;
}

const CuShell *cu_shell_find(const char *name, GError **error) {
    for (guint i = 0; cu_shell_at(i); i++)
        if (g_strv_contains(cu_shell_at(i)->names, cu_path_name(name)))
            return cu_shell_at(i);
    cu_error_set(error, "unknown shell '%s': choose sh, bash, zsh, fish, csh or tcsh", name);
    return NULL;
}

static const CuShell *find_or_posix(const char *name) {
    const CuShell *shell = name ? cu_shell_find(name, NULL) : NULL;
    return shell ? shell : &cu_shell_posix;
}

const CuShell *cu_shell_of_user(const CuContext *context) {
    return find_or_posix(cu_context_get(context, "SHELL"));
}

const CuShell *cu_shell_of_file(const char *path) {
    const char *dot = strrchr(cu_path_name(path), '.');
    return find_or_posix(dot ? dot + 1 : NULL);
}

char *cu_shell_script(const CuShell *shell, const CuContext *context, const CuEnvPlan *plan) {
    GString *script = g_string_new(NULL);
    if (plan->root)
        g_string_printf(script, "# Switches this shell to %s.\n", plan->title);
    else
        g_string_assign(script, "# Undoes any switch that cuenv made in this shell.\n");
    g_string_append_printf(script,
                           FORMAT_MARK "%d. It can be sourced any number of times. Edits will be lost.\n\n",
                           CU_SCRIPT_FORMAT);
    shell->write_plan(script, context, plan);
    return g_string_free(script, FALSE);
}

guint cu_shell_script_format(const char *text) {
    const char *first_line_end = strchr(text, '\n');
    if (!first_line_end || !g_str_has_prefix(first_line_end + 1, FORMAT_MARK))
        return 0;
    return (guint)g_ascii_strtoull(first_line_end + 1 + strlen(FORMAT_MARK), NULL, 10);
}

void cu_shell_assign(const CuShell *shell, GString *script, const char *name, const char *value) {
    g_autofree char *command = shell->assignment(name, value);
    g_string_append_printf(script, "%s\n", command);
}

void cu_shell_assign_in_script(const CuShell *shell, GString *script, const char *name, const char *value) {
    g_string_append(script, shell->unalias);
    cu_shell_assign(shell, script, name, value);
}

static void write_change(const CuShell *shell, GString *script, const char *name, GStrv from, GStrv to) {
    const char *value = g_environ_getenv(to, name);
    if (!cu_variable_is_valid(name) || g_strcmp0(g_environ_getenv(from, name), value) == 0)
        return;
    g_autofree char *command = shell->assignment(name, value);
    g_string_append_printf(script, "%s%s%s", script->len ? shell->then : "", shell->unalias, command);
}

char *cu_shell_changes(const CuShell *shell, GStrv from, GStrv to) {
    GString *script = g_string_new(NULL);
    /* In tcsh, PATH alone can be read-only. Going first, it then stops the whole switch. */
    write_change(shell, script, "PATH", from, to);
    for (char **entry = from; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (!g_str_equal(name, "PATH"))
            write_change(shell, script, name, from, to);
    }
    for (char **entry = to; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (!g_str_equal(name, "PATH") && !g_environ_getenv(from, name))
            write_change(shell, script, name, from, to);
    }
    return g_string_free(g_string_append_c(script, '\n'), FALSE);
}
