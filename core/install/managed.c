#include "core/install/managed.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/root.h"
#include "core/env/selection.h"
#include "core/install/lock.h"
#include "core/toolkit/spec.h"

#include <unistd.h>

/* An install that has lost its compiler and libraries is no toolkit to discovery, but must still be repaired
   or removed. */
static void adopt_wreck(CuInventory *inventory, const char *path) {
    g_autofree char *root = cu_path_real(path);
    g_autoptr(CuInstallPlan) record = root ? cu_record_load(root, NULL) : NULL;
    if (!record)
        return;
    g_autoptr(CuToolkit) wreck = cu_toolkit_new(CU_ORIGIN_CUENV, root);
    CuToolkit *listed = cu_inventory_find_id(inventory, wreck->id);
    (listed ? listed : wreck)->version = record->release;
    if (!listed)
        g_ptr_array_add(inventory->toolkits, g_steal_pointer(&wreck));
}

static void adopt_wrecks(CuInventory *inventory) {
    CU_EACH (const char *, store, inventory->context->settings->stores) {
        g_autoptr(GPtrArray) roots = cu_folder_glob(store, "*");
        CU_EACH (const char *, path, roots)
            adopt_wreck(inventory, path);
    }
}

static bool is_in_store(const CuToolkit *toolkit, const char *store) {
    g_autofree char *real = store ? cu_path_real(store) : NULL;
    return !store || (real && cu_path_is_inside(toolkit->root, real));
}

static GPtrArray *match_own(const CuInventory *inventory, const char *store, const char *spec) {
    const CuVersion version = cu_version_parse_release(spec ? spec : "");
    g_autofree char *path = spec ? cu_context_expand(inventory->context, spec) : NULL;
    g_autofree char *real = path && !version.count ? cu_path_real(path) : NULL;
    GPtrArray *matches = g_ptr_array_new();
    CU_EACH (CuToolkit *, toolkit, inventory->toolkits)
        if (toolkit->origin == CU_ORIGIN_CUENV && is_in_store(toolkit, store) &&
            (!spec || cu_version_starts_with(toolkit->version, version) || g_str_equal(toolkit->id, spec) ||
             g_strcmp0(toolkit->root, real) == 0))
            g_ptr_array_add(matches, toolkit);
    return matches;
}

static char *list_installs(const GPtrArray *installs) {
    GString *list = g_string_new(NULL);
    CU_EACH (const CuToolkit *, toolkit, installs)
        g_string_append_printf(list, "\n  %s  %s", toolkit->id, toolkit->root);
    return g_string_free(list, FALSE);
}

static void refuse_absent(const CuInventory *inventory, const char *store, const char *spec, GError **error) {
    g_autoptr(GPtrArray) installs = match_own(inventory, store, NULL);
    g_autofree char *list = list_installs(installs);
    cu_error_set(error, "none of cuenv's installs%s%s matches '%s'. %s%s", store ? " in " : "",
                 store ? store : "", spec, installs->len ? "It has:" : "It has none.", list);
}

/* cuenv's own come first even where another toolkit would be the better one to select. */
static GPtrArray *find_all(CuInventory *inventory, const char *store, const char *spec, GError **error) {
    adopt_wrecks(inventory);
    g_autoptr(GPtrArray) matches =
        match_own(inventory, store, spec ? cu_spec_expand(inventory->context, spec) : NULL);
    if (matches->len || !spec)
        return g_steal_pointer(&matches);
    /* The resolver would advise installing a missing release, which helps nobody who wants it gone. */
    const bool is_version = cu_version_parse_release(spec).count > 0;
    CuToolkit *toolkit = cu_inventory_resolve(inventory, spec, NULL, is_version ? NULL : error);
    if (toolkit ? !is_in_store(toolkit, store) : is_version) {
        refuse_absent(inventory, store, spec, error);
        return NULL;
    }
    if (!toolkit)
        return NULL;
    if (toolkit->origin != CU_ORIGIN_CUENV) {
        cu_error_set(error, "%s was not installed by cuenv (its origin is %s), so cuenv leaves it alone",
                     toolkit->root, cu_origin_name(toolkit->origin));
        return NULL;
    }
    g_ptr_array_add(matches, toolkit);
    return g_steal_pointer(&matches);
}

const CuToolkit *cu_install_find(CuInventory *inventory, const char *store, const char *spec,
                                 GError **error) {
    g_autoptr(GPtrArray) matches = find_all(inventory, store, spec, error);
    if (!matches || matches->len == 1)
        return matches ? matches->pdata[0] : NULL;
    g_autofree char *list = list_installs(matches);
    cu_error_set(error, "'%s' matches several of cuenv's installs. Name one by its id or path:%s", spec,
                 list);
    return NULL;
}

GPtrArray *cu_install_roots(CuInventory *inventory, const char *store, const char *spec, GError **error) {
    g_autoptr(GPtrArray) matches = find_all(inventory, store, spec, error);
    if (!matches)
        return NULL;
    GPtrArray *roots = cu_strings_new();
    CU_EACH (const CuToolkit *, toolkit, matches)
        g_ptr_array_add(roots, g_strdup(toolkit->root));
    cu_strings_sort(roots);
    return roots;
}

static GPtrArray *find_user_folders(const CuContext *context, const char *id) {
    g_autofree char *pattern = g_strdup_printf("{roots/*-%s-*,scripts/%s}", id, id);
    return cu_folder_glob(context->data_dir, pattern);
}

char *cu_install_settle(const CuContext *context, const char *root) {
    g_autoptr(CuInventory) inventory = cu_inventory_load_examined(context);
    g_autofree char *real = cu_path_real(root);
    CU_EACH (const CuToolkit *, toolkit, inventory->toolkits) {
        if (g_strcmp0(toolkit->root, real) != 0)
            continue;
        g_autoptr(GPtrArray) folders = find_user_folders(context, toolkit->id);
        if (folders->len)
            g_free(cu_root_prepare(context, toolkit, NULL, NULL));
        return cu_inventory_spec(inventory, toolkit);
    }
    return NULL;
}

bool cu_install_prepare_removal(const CuInventory *inventory, const CuToolkit *toolkit, bool force,
                                GError **error) {
    g_autofree char *store = g_path_get_dirname(toolkit->root);
    g_autofree char *name = cu_toolkit_describe(toolkit);
    if (access(store, W_OK) != 0)
        return cu_fail_errno(error, "cannot remove anything from %s", store);
    if (cu_inventory_selected(inventory) != toolkit)
        return true;
    if (!force)
        return cu_fail(
            error, "%s is the selected toolkit. Select another first, or add --force to select none", name);
    g_autoptr(CuEnvPlan) none = cu_env_plan_new();
    return cu_selection_save(inventory->context, none, error);
}

bool cu_install_forget(const CuContext *context, const char *id, GError **error) {
    g_autoptr(GPtrArray) folders = find_user_folders(context, id);
    CU_EACH (const char *, folder, folders)
        if (!cu_folder_remove(folder, error))
            return false;
    return true;
}

void cu_install_add_findings(GPtrArray *findings, const json_t *result) {
    const json_t *list = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *fields = json_array_get(list, i);
        const json_t *evidence = json_object_get(fields, "evidence");
        CuFinding *finding = cu_findings_add(findings, CU_CODE_INSTALL_DAMAGED, CU_SEVERITY_ERROR, "%s",
                                             cu_json_get_text(fields, "summary"));
        for (size_t line = 0; line < json_array_size(evidence); line++)
            cu_strings_add(finding->evidence, "%s", json_string_value(json_array_get(evidence, line)));
        cu_finding_set_fix(finding, "%s", cu_json_get_text(json_object_get(fields, "fix"), "text"));
    }
}
