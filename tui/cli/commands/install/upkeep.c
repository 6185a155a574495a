/* verify, remove and cache. */
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/install/managed.h"
#include "tui/cli/commands/install/progress.h"
#include "tui/cli/output.h"
#include "tui/render/install.h"
#include "tui/render/table.h"

/* With no record there is nothing to repair from. The check that follows reports that, with its fix. */
static bool repair(const CuCall *call, CuRequest request, GError **error) {
    g_autoptr(CuInstallPlan) record = cu_record_load(request.root, NULL);
    if (!record)
        return true;
    request.operation = CU_OPERATION_INSTALL;
    g_autoptr(CuTask) task = cu_drive_start(call, &request, error);
    if (!task || !cu_drive_finish(task, error))
        return false;
    g_autofree char *size = cu_size_text(task->result, "download_bytes");
    g_free(cu_install_settle(call->context, request.root));
    if (json_is_true(json_object_get(task->result, "changed")))
        cu_say("repaired %s from %s of archives", request.root, size);
    return true;
}

static bool verify_one(const CuCall *call, CuRequest request, GPtrArray *findings, GError **error) {
    if (cu_call_has(call, "repair") && !repair(call, request, error))
        return false;
    g_autoptr(CuTask) task = cu_drive_start(call, &request, error);
    if (task)
        cu_install_add_findings(findings, task->result);
    return task != NULL;
}

static CuExit verify(CuCall *call, GError **error) {
    g_auto(CuOrder) order = cu_order_new(call, CU_OPERATION_VERIFY);
    g_autoptr(GPtrArray) roots =
        cu_install_roots(cu_call_inventory(call), order.request.store, cu_call_argument(call, 0), error);
    g_autoptr(GPtrArray) findings = cu_findings_new();
    if (!roots)
        return CU_EXIT_FAILED;
    CU_EACH (const char *, root, roots) {
        order.request.root = root;
        if (!verify_one(call, order.request, findings, error))
            return CU_EXIT_FAILED;
    }
    g_autofree char *list = cu_strings_join(roots, ", ");
    g_autofree char *all_clear = g_strconcat("Every file is as it was installed in ", list, NULL);
    return cu_output_findings(call, findings, roots->len ? all_clear : "cuenv has installed nothing here.");
}

static CuExit remove_install(CuCall *call, GError **error) {
    g_auto(CuOrder) order = cu_order_new(call, CU_OPERATION_REMOVE);
    CuInventory *inventory = cu_call_inventory(call);
    const CuToolkit *toolkit =
        cu_install_find(inventory, order.request.store, cu_call_argument(call, 0), error);
    if (!toolkit || !cu_install_prepare_removal(inventory, toolkit, order.request.force, error))
        return CU_EXIT_FAILED;
    order.request.root = toolkit->root;
    g_autoptr(CuTask) task = cu_drive_start(call, &order.request, error);
    if (!task || !cu_install_forget(call->context, toolkit->id, error))
        return CU_EXIT_FAILED;
    g_autofree char *summary = cu_removal_summary(call->context, task->result);
    if (cu_call_has(call, "json"))
        cu_output_json(json_incref(task->result));
    else
        cu_output_line("%s", summary);
    return CU_EXIT_DONE;
}

static void render_cache(CuPage *page, const CuContext *context, const json_t *items) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "KIND");
    cu_table_column(table, CU_COLUMN_NUMBER, "SIZE");
    cu_table_column(table, CU_COLUMN_PATH, "FOLDER");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        g_autofree char *size = cu_size_text(item, "bytes");
        g_autofree char *path = cu_context_abbreviate(context, cu_json_get_text(item, "path"));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", cu_json_get_text(item, "kind"));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", size);
        cu_table_cell(table, CU_ROLE_DIM, "%s", path);
    }
    if (json_array_size(items))
        cu_page_table(page, table);
}

static void print_cache(const CuCall *call, const json_t *result, bool cleaned) {
    g_autoptr(CuPage) page = cu_output_page();
    g_autofree char *size = cu_size_text(result, cleaned ? "freed_bytes" : "bytes");
    const json_t *items = json_object_get(result, "items");
    render_cache(page, call->context, items);
    cu_page_gap(page);
    if (cleaned)
        cu_page_line(page, CU_ROLE_PLAIN, "Freed %s.%s", size,
                     json_array_size(items) ? " The rest is in use." : "");
    else
        cu_page_line(page, CU_ROLE_PLAIN, "%s in all.%s", size,
                     json_array_size(items) ? " To free it: cuenv cache clean" : "");
    cu_output_print(call, page);
}

static CuExit cache(CuCall *call, GError **error) {
    const char *word = cu_call_argument(call, 0);
    const int action =
        word ? cu_name_index((const char *const[]){"size", "clean", NULL}, word, "cache action", error) : 0;
    g_auto(CuOrder) order = cu_order_new(call, action ? CU_OPERATION_CLEAN : CU_OPERATION_CACHE);
    g_autoptr(CuTask) task = action < 0 ? NULL : cu_drive_start(call, &order.request, error);
    if (!task)
        return CU_EXIT_FAILED;
    if (cu_call_has(call, "json"))
        cu_output_json(json_incref(task->result));
    else
        print_cache(call, task->result, action);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_verify = {
    .name = "verify",
    .arguments = "[SPEC]",
    .summary = "Check every file of one of cuenv's installs, or of all",
    .example = "cuenv verify 12.6 --repair",
    .most = 1,
    .options = (const CuOption[]){{"repair", NULL, "fetch the damaged packages again"},
                                  CU_OPTION_ARCHIVES,
                                  CU_OPTION_STORE,
                                  CU_OPTION_JSON,
                                  {0}},
    .run = verify,
};

const CuCommand cu_command_remove = {
    .name = "remove",
    .arguments = "SPEC",
    .summary = "Delete one of cuenv's own installs",
    .example = "cuenv remove 12.6",
    .least = 1,
    .most = 1,
    .options = (const CuOption[]){{"force", NULL, "also if it is the selected one, or its record is lost"},
                                  {"yes", NULL, "changes nothing: remove does not ask"},
                                  CU_OPTION_STORE,
                                  CU_OPTION_JSON,
                                  {0}},
    .run = remove_install,
};

const CuCommand cu_command_cache = {
    .name = "cache",
    .arguments = "[size|clean]",
    .summary = "Show or delete cached indexes and unfinished installs",
    .example = "cuenv cache clean",
    .most = 1,
    .options = (const CuOption[]){CU_OPTION_STORE, CU_OPTION_JSON, {0}},
    .run = cache,
};
