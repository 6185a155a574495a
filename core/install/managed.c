#include "core/install/managed.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/toolkit/spec.h"

/* An install that has lost its compiler and libraries is no toolkit to discovery, but must still be repaired
   or removed. */
static void add_damaged_install(CuInventory *inventory, const char *path) {
    g_autofree char *root = cu_path_real(path);
    g_autoptr(CuInstallPlan) record = root ? cu_record_load(root, NULL) : NULL;
    if (!record)
        return;
    g_autoptr(CuToolkit) damaged = cu_toolkit_new(CU_ORIGIN_CUENV, root);
    CuToolkit *listed = cu_inventory_find_id(inventory, damaged->id);
    damaged->version = record->release;
    if (listed)
        listed->version = record->release;
    else
        g_ptr_array_add(inventory->toolkits, g_steal_pointer(&damaged));
}

static void add_damaged_installs(CuInventory *inventory) {
    CU_EACH (const char *, store, inventory->context->settings->stores) {
        g_autoptr(GPtrArray) roots = cu_folder_glob(store, "*");
        CU_EACH (const char *, path, roots)
            add_damaged_install(inventory, path);
    }
}

static bool is_in_store(const CuToolkit *toolkit, const char *store) {
    if (!store)
        return true;
    g_autoptr(GPtrArray) paths = cu_folder_glob(store, "*");
    CU_EACH (const char *, path, paths) {
        g_autofree char *real = cu_path_real(path);
        if (g_strcmp0(real, toolkit->root) == 0)
            return true;
    }
    return false;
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
    g_autofree char *where = store ? g_strconcat(" in ", store, NULL) : g_strdup("");
    cu_error_set(error, "none of cuenv's installs%s matches '%s'. %s%s", where, spec,
                 installs->len ? "It has:" : "It has none.", list);
}

/* cuenv's own come first even where another toolkit would be the better one to select. */
static GPtrArray *find_all(CuInventory *inventory, const char *store, const char *spec, GError **error) {
    add_damaged_installs(inventory);
    g_autoptr(GPtrArray) matches =
        match_own(inventory, store, spec ? cu_spec_expand(inventory->context, spec) : NULL);
    if (matches->len || !spec)
        return g_steal_pointer(&matches);
    /* The resolver would advise installing a missing release, which helps nobody who wants it gone. */
    const bool is_version = cu_version_parse_release(spec).count > 0;
    CuToolkit *toolkit = cu_inventory_resolve(inventory, spec, NULL, is_version ? NULL : error);
    if (!toolkit && !is_version)
        return NULL;
    if (!toolkit || !is_in_store(toolkit, store)) {
        refuse_absent(inventory, store, spec, error);
        return NULL;
    }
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
    if (!matches)
        return NULL;
    if (matches->len == 1)
        return matches->pdata[0];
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
