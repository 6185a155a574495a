#include "core/base/text.h"
#include "core/env/shell.h"

static char *quote(const char *text) {
    if (cu_text_is_plain(text))
        return g_strdup(text);
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), FALSE);
}

static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    cu_shell_write_apply(&cu_shell_fish, script, context, plan);
    g_string_append(script, " | source\n");
}

const CuShell cu_shell_fish = {{"fish"}, "source", quote, write_plan, "set -gx", " ", "set -eg"};
