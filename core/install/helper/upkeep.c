/* The operations that need no network. */
#include "core/base/finding.h"
#include "core/base/text.h"
#include "core/install/conda/index.h"
#include "core/install/helper/operations.h"
#include "core/install/lock.h"
#include "core/install/store/installed.h"
#include "core/install/store/tree.h"
#include "core/install/store/workspace.h"
#include "core/toolkit/toolkit.h"

static void report_lost_record(const char *root, const char *cause, GPtrArray *findings) {
    g_autofree char *quoted = cu_text_quote(root);
    CuFinding *finding = cu_findings_add(findings, CU_CODE_INSTALL_DAMAGED, CU_SEVERITY_ERROR,
                                         "The record of %s cannot be read.", root);
    cu_strings_add(finding->evidence, "%s", cause);
    cu_finding_set_fix(finding, "Run `cuenv remove --force %s`, and install it again.", quoted);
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

/* The files at the request's root that cuenv did not put there. */
static CuContents *find_foreign(const CuRequest *request, GError **error) {
    if (!cu_folder_has(request->root, CU_INSTALL_RECORD)) {
        cu_error_set(error, "%s is not one of cuenv's installs", request->root);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(CuInstalled) installed = cu_installed_load(request->root, &cause);
    if (installed && cu_installed_is_listed(installed))
        return cu_installed_foreign(installed);
    if (request->force)
        return cu_contents_new();
    cu_error_set(error, "cannot tell which files in %s are cuenv's: %s\nTo delete all of them, add --force",
                 request->root, cause ? cause->message : "a list of them is lost");
    return NULL;
}

json_t *cu_operation_remove(const CuContext *context G_GNUC_UNUSED, const CuRequest *request,
                            GError **error) {
    g_autoptr(CuWorkspace) workspace = cu_workspace_open(request->root, cu_operation_announce_wait, error);
    g_autoptr(CuContents) foreign = workspace ? find_foreign(request, error) : NULL;
    if (!foreign)
        return NULL;
    const gint64 before = cu_space_used(request->root);
    g_autofree char *tree = foreign->entries->len ? cu_path(workspace->folder, "tree") : NULL;
    if ((tree && !(cu_tree_build(tree, NULL, foreign, error) && cu_remains_mark(tree, error))) ||
        !cu_workspace_commit(workspace, tree, error))
        return NULL;
    json_t *kept = json_array();
    CU_EACH (const CuEntry *, entry, foreign->entries)
        json_array_append_new(kept, cu_json_text(entry->location));
    return json_pack("{so sI so}", "root", cu_json_text(request->root), "freed_bytes",
                     (json_int_t)(before - cu_space_used(request->root)), "kept", kept);
}

static gint64 add_item(json_t *items, const char *kind, const char *path) {
    const gint64 bytes = cu_space_used(path);
    if (bytes)
        json_array_append_new(items, json_pack("{ss so sI}", "kind", kind, "path", cu_json_text(path),
                                               "bytes", (json_int_t)bytes));
    return bytes;
}

json_t *cu_operation_cache(const CuContext *context, const CuRequest *request, GError **error G_GNUC_UNUSED) {
    g_autofree char *indexes = cu_conda_cache_folder(context);
    g_autoptr(GPtrArray) roots = cu_workspace_list(request->store);
    json_t *items = json_array();
    gint64 total = add_item(items, "indexes", indexes);
    CU_EACH (const char *, root, roots) {
        g_autofree char *folder = cu_workspace_folder(root);
        total += add_item(items, "unfinished", folder);
    }
    return json_pack("{sI so}", "bytes", (json_int_t)total, "items", items);
}

json_t *cu_operation_clean(const CuContext *context, const CuRequest *request, GError **error) {
    g_autoptr(json_t) before = cu_operation_cache(context, request, error);
    g_autofree char *indexes = cu_conda_cache_folder(context);
    if (!cu_folder_remove(indexes, error) || !cu_workspace_sweep(request->store, 0, error))
        return NULL;
    json_t *after = cu_operation_cache(context, request, error);
    const json_int_t freed = json_integer_value(json_object_get(before, "bytes")) -
                             json_integer_value(json_object_get(after, "bytes"));
    json_object_set_new(after, "freed_bytes", json_integer(MAX(freed, 0)));
    return after;
}
