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
    const CuEnvStep *watched = cu_env_plan_watched_step(plan);
    cu_shell_write_apply(&cu_shell_fish, script, context, plan, NULL);
    g_string_append(script, " | source\ntest $pipestatus[1] = 0; and begin\nfunctions -e _cuenv_refresh\n");
    if (watched) {
        g_string_append(
            script,
            "# A toolkit on LD_LIBRARY_PATH would shadow Python's own NVIDIA wheels, so decide again as they "
            "come and go.\n"
            "status is-interactive; and function _cuenv_refresh -v PWD -v VIRTUAL_ENV -v CONDA_PREFIX\n");
        cu_shell_write_apply(&cu_shell_fish, script, context, plan, watched);
        g_string_append(script, " | source\nend\n");
    }
    g_string_append(script, "true\nend\n");
}

const CuShell cu_shell_fish = {{"fish"}, "source", quote, write_plan, "set -gx", " ", "set -eg"};
