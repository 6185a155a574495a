#include "core/workflow/remove.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/placeholders.h"
#include "core/env/root.h"
#include "core/env/selection.h"
#include "core/install/lock.h"
#include "core/install/managed.h"

CuRemoval *cu_removal_plan(const CuContext *context, const char *store, const char *spec,
                           bool may_be_selected, GError **error) {
    g_autoptr(CuRemoval) removal = g_new(CuRemoval, 1);
    *removal = (CuRemoval){.inventory = cu_inventory_load(context), .kept = cu_strings_new()};
    removal->toolkit = cu_install_find(removal->inventory, store, spec, error);
    if (!removal->toolkit)
        return NULL;
    removal->roots = cu_roots_list(context, removal->toolkit);
    if (may_be_selected || cu_inventory_selected(removal->inventory) != removal->toolkit)
        return g_steal_pointer(&removal);
    g_autofree char *name = cu_toolkit_describe(removal->toolkit);
    cu_error_set(error, "%s is the selected toolkit. Select another first, or add --force to select none",
                 name);
    return NULL;
}

CuTask *cu_removal_start(const CuRemoval *removal, bool force) {
    return cu_task_start(
        removal->inventory->context,
        (CuRequest){.operation = CU_OPERATION_REMOVE, .root = removal->toolkit->root, .force = force});
}

/* The standard roots stay, so that a shell that still uses one is told that its toolkit is gone. */
bool cu_removal_finish(CuRemoval *removal, CuTask *task, CuProgressHandler on_progress, GError **error) {
    const CuContext *context = removal->inventory->context;
    if (!cu_task_wait(task, on_progress, error))
        return false;
    removal->freed_bytes = json_integer_value(json_object_get(task->result, "freed_bytes"));
    cu_json_read_strings(json_object_get(task->result, "kept"), removal->kept);
    CU_EACH (const char *, root, removal->roots)
        cu_placeholders_retire(context, removal->toolkit, root);
    g_autoptr(CuEnvPlan) none = cu_env_plan_new();
    if (cu_inventory_selected(removal->inventory) == removal->toolkit &&
        !cu_selection_save(context, none, error))
        return false;
    g_autofree char *scripts = cu_path(context->data_dir, "scripts", removal->toolkit->id);
    return cu_folder_remove(scripts, error);
}

void cu_removal_free(CuRemoval *removal) {
    cu_inventory_free(removal->inventory);
    g_ptr_array_unref(removal->kept);
    g_clear_pointer(&removal->roots, g_ptr_array_unref);
    g_free(removal);
}
