/* The operations that need no network. */
#include "core/base/finding.h"
#include "core/base/text.h"
#include "core/install/helper/operations.h"
#include "core/install/lock.h"
#include "core/install/store/installed.h"
#include "core/install/store/removal.h"
#include "core/install/store/workspace.h"

#include <errno.h>

static void report_lost_record(const char *root, const char *cause, GPtrArray *findings) {
    g_autofree char *quoted = cu_text_quote(root);
    CuFinding *finding = cu_findings_add(findings, CU_CODE_INSTALL_DAMAGED, CU_SEVERITY_ERROR,
                                         "The record of %s cannot be read.", root);
    g_autofree char *command = g_strconcat("cuenv remove --force ", quoted, NULL);
    cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s", cause);
    cu_finding_add_step(finding, (CuFixStep){CU_FIX_ADVICE, .text = "Remove it, and then install it again",
                                             .value = command});
}

json_t *cu_operation_verify(const CuContext *context G_GNUC_UNUSED, const CuRequest *request,
                            GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(CuInstalled) installed = cu_installed_load(request->root, &cause);
    if (g_error_matches(cause, CU_ERROR, CU_ERROR_NEWER)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_autoptr(GPtrArray) findings = cu_findings_new();
    if (installed)
        cu_installed_check(installed, findings);
    else
        report_lost_record(request->root, cause->message, findings);
    return json_pack("{so}", "findings", cu_findings_json(findings));
}

json_t *cu_operation_remove(const CuContext *context G_GNUC_UNUSED, const CuRequest *request,
                            GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(CuWorkspace) workspace = cu_workspace_open(request->root, cu_operation_announce_wait, &failure);
    /* Where there is no room for the lock's file, no other cuenv holds it. */
    if (!workspace && failure->code != ENOSPC && failure->code != EDQUOT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    g_autofree char *unfinished = cu_workspace_folder(request->root);
    g_autoptr(GPtrArray) kept = cu_strings_new();
    gint64 freed = 0;
    if (!cu_store_remove(request->root, request->force, &freed, kept, error))
        return NULL;
    cu_folder_remove(unfinished, NULL);
    return json_pack("{sI so}", "freed_bytes", (json_int_t)freed, "kept", cu_json_strings(kept));
}
