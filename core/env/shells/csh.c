#include "core/base/text.h"
#include "core/env/shell.h"

static char *quote(const char *text) {
    if (cu_text_is_plain(text))
        return g_strdup(text);
    GString *quoted = g_string_new("'");
    for (const char *at = text; *at; at++) {
        /* Outside the quotes, because inside them a backslash depends on the backslash_quote option. */
        if (*at == '\'' || *at == '\\' || *at == '!')
            g_string_append_printf(quoted, "'\\%c'", *at);
        else
            g_string_append_c(g_string_append(quoted, *at == '\n' ? "\\" : ""), *at);
    }
    return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}

static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    cu_shell_write_apply(&cu_shell_csh, script, context, plan);
    g_string_append(script, " | source /dev/stdin\n");
}

const CuShell cu_shell_csh = {{"csh", "tcsh"}, "source", quote, write_plan, "setenv", " ", "unsetenv"};
