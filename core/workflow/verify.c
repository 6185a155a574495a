#include "core/workflow/verify.h"

#include "core/base/finding.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/install/managed.h"

/* With no record there is nothing to repair from. The check that follows reports that, with its fix. */
static bool repair(const CuContext *context, CuRequest request, CuProgressHandler on_progress,
                   GPtrArray *repairs, GError **error) {
    g_autoptr(CuInstallPlan) record = cu_record_load(request.root, NULL);
    if (!record)
        return true;
    request.operation = CU_OPERATION_INSTALL;
    g_autoptr(CuTask) task = cu_task_start(context, request);
    if (!cu_task_wait(task, on_progress, error))
        return false;
    cu_task_confirm(task);
    g_autoptr(CuInstallResult) result = cu_install_finish(context, task, on_progress, error);
    if (!result)
        return false;
    if (result->changed)
        g_ptr_array_add(repairs, g_steal_pointer(&result));
    return true;
}

CuVerification *cu_verify(const CuContext *context, CuRequest request, CuProgressHandler on_progress,
                          GError **error) {
    g_autoptr(CuInventory) inventory = cu_inventory_load(context);
    GPtrArray *roots = cu_install_roots(inventory, request.store, request.target, error);
    if (!roots)
        return NULL;
    g_autoptr(CuVerification) verification = g_new(CuVerification, 1);
    *verification = (CuVerification){
        roots, g_ptr_array_new_with_free_func((GDestroyNotify)cu_install_result_free), cu_findings_new()};
    request.operation = CU_OPERATION_VERIFY;
    CU_EACH (const char *, root, roots) {
        request.root = root;
        if (request.repair && !repair(context, request, on_progress, verification->repairs, error))
            return NULL;
        g_autoptr(CuTask) task = cu_task_start(context, request);
        if (!cu_task_wait(task, on_progress, error))
            return NULL;
        cu_findings_read_json(verification->findings, json_object_get(task->result, "findings"));
    }
    return g_steal_pointer(&verification);
}

void cu_verification_free(CuVerification *verification) {
    g_ptr_array_unref(verification->roots);
    g_ptr_array_unref(verification->repairs);
    g_ptr_array_unref(verification->findings);
    g_free(verification);
}
