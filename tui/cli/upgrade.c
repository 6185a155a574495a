#include "tui/cli/upgrade.h"

#include "config/settings.h"
#include "core/env/selection.h"

void cu_upgrade_selection(const CuContext *context) {
    if (!cu_selection_is_outdated(context))
        return;
    /* A context of its own, since the command has yet to decide whether it loads the settings. */
    g_autoptr(CuContext) with_settings = cu_context_new((const char *const *)context->env, context->cwd);
    if (cu_settings_load(with_settings, NULL))
        cu_selection_upgrade(with_settings, NULL);
}
