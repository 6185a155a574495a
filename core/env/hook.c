#include "core/env/hook.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/apply.h"
#include "core/env/pin.h"
#include "core/env/selection.h"
#include "core/toolkit/spec.h"

#include <unistd.h>

/* Set while a pin holds, to the SPEC to go back to. Exported, so that a child shell can leave the folder too.
 */
#define BEFORE_PIN "_CUENV_BEFORE_PIN"

static bool append_switch(GString *script, const CuContext *context, const CuShell *shell,
                          const CuToolkit *toolkit, GError **error) {
    g_autoptr(CuEnvPlan) plan = cu_env_plan_for(context, toolkit, NULL, error);
    g_autofree char *text = plan ? cu_shell_script(shell, context, plan) : NULL;
    g_string_append(script, text ? text : "");
    return text != NULL;
}

static void follow_selection(GString *script, const CuInventory *inventory, const CuShell *shell) {
    const CuToolkit *selected = cu_inventory_selected(inventory);
    g_autofree char *path = cu_selection_path(inventory->context, shell);
    g_autofree char *quoted = shell->quote(path);
    g_string_append_printf(script, "%s %s\n", shell->source, quoted);
    if (cu_context_get(inventory->context, BEFORE_PIN))
        cu_shell_assign(shell, script, BEFORE_PIN, selected ? selected->root : "none");
}

static bool enter_pin(GString *script, CuInventory *inventory, const CuShell *shell, const char *pin,
                      GError **error) {
    const CuContext *context = inventory->context;
    const CuToolkit *toolkit = cu_pin_resolve(inventory, pin, NULL, error);
    const char *current = cu_env_current_root(context);
    if (!toolkit || !append_switch(script, context, shell, toolkit, error))
        return false;
    if (!cu_context_get(context, BEFORE_PIN))
        cu_shell_assign(shell, script, BEFORE_PIN, current ? current : "none");
    return true;
}

static void leave_pin(GString *script, CuInventory *inventory, const CuShell *shell, const char *before) {
    const CuToolkit *toolkit =
        g_str_equal(before, "none") ? NULL : cu_inventory_resolve(inventory, before, NULL, NULL);
    if (!toolkit || !append_switch(script, inventory->context, shell, toolkit, NULL))
        append_switch(script, inventory->context, shell, NULL, NULL);
    cu_shell_assign(shell, script, BEFORE_PIN, NULL);
}

char *cu_hook_step(CuInventory *inventory, const CuShell *shell, GPtrArray *notes) {
    const char *notice = cu_context_get(inventory->context, CU_NOTICE_VARIABLE);
    const char *before = cu_context_get(inventory->context, BEFORE_PIN);
    g_autofree char *pin = cu_pin_find(inventory->context);
    g_autoptr(GError) error = NULL;
    GString *script = g_string_new(NULL);
    if (notice && g_file_test(notice, G_FILE_TEST_IS_SYMLINK) && unlink(notice) == 0)
        follow_selection(script, inventory, shell);
    else if (!(pin && enter_pin(script, inventory, shell, pin, &error)) && before)
        leave_pin(script, inventory, shell, before);
    if (error)
        g_ptr_array_add(notes, g_strdup(error->message));
    return g_string_free(script, FALSE);
}
