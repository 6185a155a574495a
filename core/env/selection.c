#include "core/env/selection.h"

#include "core/base/files.h"
#include "core/toolkit/inventory.h"

/* Enough for a script's first two lines. */
enum { HEAD_BYTES = 256 };

char *cu_selection_path(const CuContext *context, const CuShell *shell) {
    return g_strconcat(context->data_dir, "/cuenv.", shell->names[0], NULL);
}

/* The POSIX script comes last, so its format is that of all three. */
static bool write_scripts(const CuContext *context, const CuEnvPlan *plan, const char *folder,
                          GError **error) {
    for (guint i = 0; cu_shell_at(i); i++) {
        g_autofree char *script = cu_shell_script(cu_shell_at(i), context, plan);
        g_autofree char *path = g_strconcat(folder, "/cuenv.", cu_shell_at(i)->names[0], NULL);
        if (!cu_file_write(path, script, error))
            return false;
    }
    return true;
}

static bool link_toolkit(const CuEnvPlan *plan, const char *folder, GError **error) {
    g_autofree char *source = cu_path(folder, "toolkit");
    g_autofree char *root = cu_path(folder, "root");
    return !plan->root ||
           (cu_link_replace(plan->source, source, error) && cu_link_replace(plan->root, root, error));
}

static bool link_scripts(const CuContext *context, GError **error) {
    for (guint i = 0; cu_shell_at(i); i++) {
        g_autofree char *path = cu_selection_path(context, cu_shell_at(i));
        g_autofree char *target = cu_path(CU_SELECTED_LINK, cu_path_name(path));
        if (!cu_link_replace(target, path, error))
            return false;
    }
    return true;
}

static bool tell_hook(const CuContext *context, GError **error) {
    const char *notice = cu_context_get(context, CU_NOTICE_VARIABLE);
    if (!notice)
        return true;
    g_autofree char *folder = g_path_get_dirname(notice);
    return cu_folder_make(folder, error) && cu_link_replace(".", notice, error);
}

/* Each toolkit's scripts have a folder of their own and cuenv.sh leads through one link, so that a switch is
   a single rename and two at once cannot leave the shells with different toolkits. */
bool cu_selection_save(const CuContext *context, const CuEnvPlan *plan, GError **error) {
    g_autofree char *relative = cu_path("scripts", plan->id ? plan->id : "none");
    g_autofree char *folder = cu_path(context->data_dir, relative);
    g_autofree char *selected = cu_path(context->data_dir, CU_SELECTED_LINK);
    return cu_folder_make(folder, error) && link_toolkit(plan, folder, error) &&
           write_scripts(context, plan, folder, error) && cu_link_replace(relative, selected, error) &&
           link_scripts(context, error) && tell_hook(context, error);
}

static bool is_our_script(const char *text) {
    return cu_shell_script_format(text) != 0;
}

bool cu_selection_write(const CuContext *context, const CuEnvPlan *plan, const char *path, bool force,
                        GError **error) {
    g_autofree char *script = cu_shell_script(cu_shell_of_file(path), context, plan);
    return cu_file_may_replace(path, is_our_script, force, error) && cu_file_write(path, script, error);
}

bool cu_selection_is_outdated(const CuContext *context) {
    g_autofree char *path = cu_path(context->data_dir, CU_SELECTED_LINK, "cuenv.sh");
    g_autofree char *head = cu_file_read_head(path, HEAD_BYTES);
    const guint format = head ? cu_shell_script_format(head) : 0;
    return format != 0 && format < CU_SCRIPT_FORMAT;
}

/* The link is followed once and never changed, so a selection made meanwhile stands. */
bool cu_selection_upgrade(const CuContext *context, GError **error) {
    g_autofree char *selected = cu_path(context->data_dir, CU_SELECTED_LINK);
    g_autofree char *folder = cu_path_real(selected);
    if (!folder)
        return cu_fail_errno(error, "cannot read %s", selected);
    g_autofree char *root_link = cu_path(folder, "root");
    g_autofree char *source_link = cu_path(folder, "toolkit");
    g_autofree char *root = g_file_read_link(root_link, NULL);
    g_autofree char *source = g_file_read_link(source_link, NULL);
    g_autoptr(CuEnvPlan) plan =
        root && source ? cu_env_plan_again(context, root, source, error) : cu_env_plan_new();
    return plan && write_scripts(context, plan, folder, error);
}
