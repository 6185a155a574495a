#include "core/env/selection.h"

#include "core/base/files.h"
#include "core/env/hook.h"

#include <string.h>

char *cu_selection_path(const CuContext *context, const CuShell *shell) {
    return g_strconcat(context->data_dir, "/cuenv.", shell->names[0], NULL);
}

static bool save_script(const CuContext *context, const CuShell *shell, const CuEnvPlan *plan,
                        const char *folder, GError **error) {
    g_autofree char *script = cu_shell_script(shell, context, plan);
    g_autofree char *path = g_strconcat(folder, "/cuenv.", shell->names[0], NULL);
    return cu_file_write(path, script, error);
}

static bool link_script(const CuContext *context, const CuShell *shell, GError **error) {
    g_autofree char *path = cu_selection_path(context, shell);
    g_autofree char *target = cu_path(CU_SELECTED_LINK, cu_path_name(path));
    return cu_link_replace(target, path, error);
}

static bool tell_hook(const CuContext *context, GError **error) {
    const char *notice = cu_context_get(context, CU_NOTICE_VARIABLE);
    g_autofree char *folder = notice ? g_path_get_dirname(notice) : NULL;
    return !notice || (cu_folder_make(folder, error) && cu_link_replace(".", notice, error));
}

/* Each toolkit's scripts have a folder of their own and cuenv.sh leads through one link, so that a switch is
   a single rename and two at once cannot leave the shells with different toolkits. */
bool cu_selection_save(const CuContext *context, const CuEnvPlan *plan, GError **error) {
    g_autofree char *relative = cu_path("scripts", plan->id ? plan->id : "none");
    g_autofree char *folder = cu_path(context->data_dir, relative);
    g_autofree char *source = cu_path(folder, "toolkit");
    g_autofree char *selected = cu_path(context->data_dir, CU_SELECTED_LINK);
    g_autofree char *root = cu_path(folder, "root");
    bool done = cu_folder_make(folder, error) &&
                (!plan->id ||
                 (cu_link_replace(plan->source, source, error) && cu_link_replace(plan->root, root, error)));
    for (guint i = 0; done && cu_shell_at(i); i++)
        done = save_script(context, cu_shell_at(i), plan, folder, error);
    done = done && cu_link_replace(relative, selected, error);
    for (guint i = 0; done && cu_shell_at(i); i++)
        done = link_script(context, cu_shell_at(i), error);
    return done && tell_hook(context, error);
}

static const CuShell *shell_of_file(const char *path) {
    const char *dot = strrchr(cu_path_name(path), '.');
    const CuShell *shell = dot ? cu_shell_find(dot + 1, NULL) : NULL;
    return shell ? shell : &cu_shell_posix;
}

bool cu_selection_write(const CuContext *context, const CuEnvPlan *plan, const char *path, GError **error) {
    g_autofree char *script = cu_shell_script(shell_of_file(path), context, plan);
    return cu_file_write(path, script, error);
}

char *cu_selection_summary(const CuContext *context, const CuEnvPlan *plan, const char *path) {
    const CuShell *shell = path ? shell_of_file(path) : cu_shell_of_user(context);
    g_autofree char *script = path ? g_strdup(path) : cu_selection_path(context, shell);
    g_autofree char *quoted = cu_context_quote(context, script);
    const char *title = plan->title ? plan->title : "no toolkit";
    if (!path && cu_context_get(context, CU_NOTICE_VARIABLE))
        return g_strdup_printf("Selected %s, for this shell and new ones.", title);
    return g_strdup_printf("Selected %s. To %s: %s %s", title, plan->title ? "use it" : "undo this shell's",
                           shell->source, quoted);
}
