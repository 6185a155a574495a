#include "core/env/hook.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/apply.h"
#include "core/env/pin.h"
#include "core/env/selection.h"
#include "core/toolkit/spec.h"

#include <unistd.h>

/* Set while a pin holds, to the path of the toolkit to go back to, or "none". It is exported, so that a
   child shell can leave the folder too. */
#define BEFORE_PIN "_CUENV_BEFORE_PIN"

static bool append_switch(GString *script, const CuContext *context, const CuShell *shell,
                          const CuToolkit *toolkit, GError **error) {
    g_autoptr(CuEnvPlan) plan = cu_env_plan_for(context, toolkit, NULL, error);
    if (!plan)
        return false;
    g_autofree char *text = cu_shell_script(shell, context, plan);
    g_string_append(script, text);
    return true;
}

/* Switches to the toolkit at PATH. Where that cannot be done, undoes the switch and gives false. */
static bool append_return(GString *script, CuInventory *inventory, const CuShell *shell, const char *path) {
    const CuToolkit *toolkit =
        g_path_is_absolute(path) ? cu_inventory_resolve(inventory, path, NULL, NULL) : NULL;
    if (toolkit && append_switch(script, inventory->context, shell, toolkit, NULL))
        return true;
    append_switch(script, inventory->context, shell, NULL, NULL);
    return false;
}

static void follow_selection(GString *script, const CuInventory *inventory, const CuShell *shell) {
    const CuToolkit *selected = cu_inventory_selected(inventory);
    g_autofree char *path = cu_selection_path(inventory->context, shell);
    g_autofree char *quoted = shell->quote(path);
    g_string_append_printf(script, "%s%s %s\n", shell->unalias, shell->source, quoted);
    if (cu_context_get(inventory->context, BEFORE_PIN))
        cu_shell_assign_in_script(shell, script, BEFORE_PIN, selected ? selected->root : "none");
}

static bool enter_pin(GString *script, CuInventory *inventory, const CuShell *shell, const char *pin,
                      GError **error) {
    const CuContext *context = inventory->context;
    const CuToolkit *toolkit = cu_pin_resolve(inventory, pin, NULL, error);
    const char *current = cu_env_current_root(context);
    if (!toolkit || !append_switch(script, context, shell, toolkit, error))
        return false;
    if (!cu_context_get(context, BEFORE_PIN))
        cu_shell_assign_in_script(shell, script, BEFORE_PIN, current ? current : "none");
    return true;
}

static void follow_pin(GString *script, CuInventory *inventory, const CuShell *shell, GPtrArray *notes) {
    g_autofree char *pin = cu_pin_find(inventory->context);
    g_autoptr(GError) error = NULL;
    if (pin && enter_pin(script, inventory, shell, pin, &error))
        return;
    /* A pin that cannot be met counts as no pin. */
    if (error)
        g_ptr_array_add(notes, g_strdup(error->message));
    const char *before = cu_context_get(inventory->context, BEFORE_PIN);
    if (!before)
        return;
    append_return(script, inventory, shell, before);
    cu_shell_assign_in_script(shell, script, BEFORE_PIN, NULL);
}

char *cu_hook_step(CuInventory *inventory, const CuShell *shell, GPtrArray *notes) {
    const char *notice = cu_context_get(inventory->context, CU_NOTICE_VARIABLE);
    const bool was_selected_here =
        notice && g_file_test(notice, G_FILE_TEST_IS_SYMLINK) && unlink(notice) == 0;
    GString *script = g_string_new(NULL);
    if (was_selected_here)
        follow_selection(script, inventory, shell);
    else
        follow_pin(script, inventory, shell, notes);
    return g_string_free(script, FALSE);
}

char *cu_hook_renew(CuInventory *inventory, const CuShell *shell, GPtrArray *notes) {
    const char *root = cu_env_current_root(inventory->context);
    GString *script = g_string_new(NULL);
    if (root && !append_return(script, inventory, shell, root))
        cu_strings_add(notes, "the toolkit that this shell inherited is gone, so its switch was undone");
    return g_string_free(script, FALSE);
}
