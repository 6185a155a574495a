#include "config/integration.h"

#include "core/base/files.h"
#include "core/base/kept_program.h"
#include "core/env/selection.h"

static const char common[] =
#include "config/hooks/common.sh.shrunk.inc"
    ;

static const struct {
    const char *name;
    const char *assignment;
    const char *shared;
    const char *text;
} integrations[] = {
    {
        "bash",
        "%s=%s\n",
        common,
#include "config/hooks/bash.sh.shrunk.inc"

#include "config/completions/cuenv.inc"
    },
    {
        "zsh",
        "%s=%s\n",
        common,
#include "config/hooks/zsh.zsh.shrunk.inc"

#include "config/completions/_cuenv.inc"
    },
    {
        "fish",
        "set -g %s %s\n",
        "",
#include "config/hooks/fish.fish.inc"

#include "config/completions/cuenv.fish.inc"
    },
};

char *cu_integration_script(const CuContext *context, const char *shell_name, GError **error) {
    size_t index = 0;
    while (index < G_N_ELEMENTS(integrations) && !g_str_equal(integrations[index].name, shell_name))
        index++;
    if (index == G_N_ELEMENTS(integrations)) {
        cu_error_set(error,
                     "there is a hook for bash, zsh and fish, not for '%s'. Other shells source the script "
                     "that `cuenv --select` writes.",
                     shell_name);
        return NULL;
    }
    const CuShell *shell = cu_shell_find(shell_name, NULL);
    g_autofree char *program = cu_kept_program(context);
    g_autofree char *notices = cu_path(context->cache_dir, "shells");
    g_autofree char *selection = cu_selection_path(context, shell);
    const char *const variables[][2] = {
        {"_cuenv_program", program}, {"_cuenv_notices", notices}, {"_cuenv_script", selection}};
    GString *script = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *quoted = shell->quote(variables[i][1]);
        g_string_append_printf(script, integrations[index].assignment, variables[i][0], quoted);
    }
    g_string_append(script, integrations[index].shared);
    return g_string_free(g_string_append(script, integrations[index].text), FALSE);
}
