/* add, forget and set: the commands that change the settings. */
#include "config/settings.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/examine.h"
#include "tui/cli/output.h"

static CuExit add(CuCall *call, GError **error) {
    g_autofree char *path = cu_context_expand(call->context, cu_call_argument(call, 0));
    g_autoptr(CuInventory) inventory = cu_inventory_new(call->context);
    g_autoptr(GPtrArray) toolkits = cu_inventory_open(inventory, path);
    for (guint i = toolkits->len; i-- > 0;)
        if (cu_toolkit_is_broken(toolkits->pdata[i]))
            g_ptr_array_remove_index(toolkits, i);
    if (toolkits->len == 0) {
        cu_error_set(error,
                     cu_is_folder(path) ? "%s holds no CUDA toolkit, or the settings ignore it"
                                        : "%s is not a folder",
                     path);
        return CU_EXIT_FAILED;
    }
    if (!cu_strings_contain(call->context->settings->search_paths, path) &&
        !cu_settings_edit(call->context, CU_EDIT_ADD, "search_paths", path, error))
        return CU_EXIT_FAILED;
    CU_EACH (CuToolkit *, toolkit, toolkits) {
        cu_toolkit_examine(call->context, toolkit);
        g_autofree char *title = cu_toolkit_describe(toolkit);
        cu_output_line("Added %s at %s", title, toolkit->root);
    }
    return CU_EXIT_DONE;
}

static CuExit forget(CuCall *call, GError **error) {
    g_autofree char *path = cu_context_expand(call->context, cu_call_argument(call, 0));
    if (!cu_settings_edit(call->context, CU_EDIT_REMOVE, "search_paths", path, error))
        return CU_EXIT_FAILED;
    cu_output_line("Forgot %s. Its files are untouched.", path);
    return CU_EXIT_DONE;
}

static CuExit set(CuCall *call, GError **error) {
    static const char *const paths[] = {"store", "ca_file", NULL};
    static const char *const others[] = {"theme", "library_path", "run_path", "channel", "mirror", NULL};
    const char *key = cu_call_argument(call, 0);
    const char *typed = cu_call_argument(call, 1);
    g_autofree char *value =
        g_strv_contains(paths, key) && *typed ? cu_context_expand(call->context, typed) : g_strdup(typed);
    g_autofree char *file = cu_settings_path(call->context);
    if (!g_strv_contains(paths, key) && !g_strv_contains(others, key)) {
        cu_error_set(error, "'%s' is not a setting with one value: see `cuenv set --help`, or edit %s", key,
                     file);
        return CU_EXIT_FAILED;
    }
    if (!cu_settings_edit(call->context, CU_EDIT_SET, key, value, error))
        return CU_EXIT_FAILED;
    cu_output_line("Set %s in %s%s", key, file,
                   g_str_has_suffix(key, "_path") ? ". Select again for it to take effect." : "");
    return CU_EXIT_DONE;
}

const CuCommand cu_command_add = {
    .name = "add",
    .arguments = "PATH",
    .summary = "Remember a toolkit that lives somewhere unusual",
    .example = "cuenv add /scratch/cuda-12.6",
    .least = 1,
    .most = 1,
    .run = add,
};

const CuCommand cu_command_forget = {
    .name = "forget",
    .arguments = "PATH",
    .summary = "Undo an add",
    .example = "cuenv forget /scratch/cuda-12.6",
    .least = 1,
    .most = 1,
    .run = forget,
};

const CuCommand cu_command_set = {
    .name = "set",
    .arguments = "theme|library_path|run_path|store|channel|mirror|ca_file VALUE",
    .summary = "Change a setting, keeping the file's comments",
    .example = "cuenv set theme light",
    .least = 2,
    .most = 2,
    .run = set,
    .without_settings = true,
};
