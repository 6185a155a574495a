#include "core/base/text.h"
#include "core/env/apply_command.h"

static char *quote(const char *text) {
    if (cu_text_is_plain(text))
        return g_strdup(text);
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), FALSE);
}

/* A script of format 1 may have left a function that watches the folder. */
static void write_plan(GString *script, const CuContext *context, const CuEnvPlan *plan) {
    g_string_append(script, "builtin functions -e _cuenv_refresh\n");
    cu_apply_command_write(&cu_shell_fish, script, context, plan);
    g_string_append(script, " | builtin source\ntest $pipestatus[1] = 0\n");
}

static char *assignment(const char *name, const char *value) {
    if (!value)
        return g_strconcat("set -eg ", name, NULL);
    g_autofree char *quoted = quote(value);
    return g_strdup_printf("set -gx %s %s", name, quoted);
}

const CuShell cu_shell_fish = {
    .names = {"fish"},
    .source = "source",
    .unalias = "builtin ",
    .then = "\n",
    .quote = quote,
    .assignment = assignment,
    .write_plan = write_plan,
};
