/* install, fetch and lock: one plan, applied, downloaded or written down. */
#include "tui/render/install.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/install/managed.h"
#include "tui/cli/commands/install/progress.h"
#include "tui/cli/output.h"

static void print_plan(const CuCall *call, const CuInstallPlan *plan) {
    if (cu_call_has(call, "json")) {
        cu_output_json(cu_install_plan_json(plan));
        return;
    }
    g_autoptr(CuPage) page = cu_output_page();
    cu_render_install_plan(page, call->context, plan, true);
    cu_output_print(call, page);
}

/* A bare `install 12.6` leaves a minimal install as it is, where a new one would get the default profile. */
static void say_components(const CuRequest *request, const CuInstallPlan *plan) {
    g_autofree char *components = cu_strings_join(plan->components, ", ");
    if (!request->profile && !request->with && !request->lock && !cu_install_plan_download_bytes(plan))
        cu_say("it has %s. For more, add --profile or --with", components);
}

static void print_installed(const CuCall *call, const CuOrder *order, const json_t *result) {
    g_autofree char *summary = cu_install_summary(call->context, result);
    g_autofree char *spec = cu_install_settle(call->context, cu_json_get_text(result, "root"));
    g_autofree char *store =
        order->request.store ? cu_context_quote(call->context, order->request.store) : NULL;
    g_autofree char *root = cu_context_quote(call->context, cu_json_get_text(result, "root"));
    if (cu_call_has(call, "json"))
        cu_output_json(json_deep_copy(result));
    else
        cu_output_line("%s To use it: cuenv --select %s", summary, store || !spec ? root : spec);
    if (store)
        cu_say("to have it listed, if it is not: cuenv set store %s", store);
}

static void print_fetched(const CuCall *call, const CuOrder *order, const json_t *result) {
    g_autofree char *size = cu_size_text(result, "download_bytes");
    g_autofree char *folder = cu_context_quote(call->context, order->request.output);
    if (cu_call_has(call, "json"))
        cu_output_json(json_deep_copy(result));
    else
        cu_output_line("Fetched CUDA %s, %s. To install it, with no network: cuenv install %s",
                       cu_json_get_text(result, "release"), size, folder);
}

static CuExit carry_out(CuCall *call, CuOperation operation, GError **error) {
    g_auto(CuOrder) order = cu_order_new(call, operation);
    g_autoptr(CuTask) task =
        cu_order_aim(&order, call, error) ? cu_drive_start(call, &order.request, error) : NULL;
    if (!task)
        return CU_EXIT_FAILED;
    if (cu_call_has(call, "dry-run")) {
        print_plan(call, task->plan);
        return CU_EXIT_DONE;
    }
    if (!cu_drive_confirm(call, task->plan, call->command->name, error) || !cu_drive_finish(task, error))
        return CU_EXIT_FAILED;
    (operation == CU_OPERATION_FETCH ? print_fetched : print_installed)(call, &order, task->result);
    if (operation == CU_OPERATION_INSTALL && !cu_call_has(call, "json"))
        say_components(&order.request, task->plan);
    return CU_EXIT_DONE;
}

static CuExit install(CuCall *call, GError **error) {
    return carry_out(call, CU_OPERATION_INSTALL, error);
}

static CuExit fetch(CuCall *call, GError **error) {
    if (cu_call_has(call, "output"))
        return carry_out(call, CU_OPERATION_FETCH, error);
    cu_error_set(error, "name the folder to fetch into: --output DIR");
    return CU_EXIT_FAILED;
}

static CuExit lock(CuCall *call, GError **error) {
    g_auto(CuOrder) order = cu_order_new(call, CU_OPERATION_LOCK);
    g_autoptr(CuTask) task =
        cu_order_aim(&order, call, error) ? cu_drive_start(call, &order.request, error) : NULL;
    if (!task)
        return CU_EXIT_FAILED;
    const char *text = cu_json_get_text(task->result, "text");
    if (order.request.output)
        return cu_file_write(order.request.output, text, error) ? CU_EXIT_DONE : CU_EXIT_FAILED;
    fputs(text, stdout);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_install = {
    .name = "install",
    .arguments = "[SPEC|FILE]",
    .summary = "Install a release, a .run file, a lock file or the nearest pin, without root",
    .example = "cuenv install 12.6 --with cudnn",
    .most = 1,
    .options = (const CuOption[]){CU_OPTIONS_PLAN,
                                  CU_OPTION_ARCHIVES,
                                  {"dry-run", NULL, "show the plan, and stop"},
                                  CU_OPTION_YES,
                                  CU_OPTION_JSON,
                                  {0}},
    .run = install,
};

const CuCommand cu_command_fetch = {
    .name = "fetch",
    .arguments = "[SPEC|FILE]",
    .summary = "Download a release into a folder, to install on a machine with no network",
    .example = "cuenv fetch 12.6 --output offline",
    .most = 1,
    .options = (const CuOption[]){{"output", "DIR", "the folder for the archives and their lock file"},
                                  CU_OPTIONS_PLAN,
                                  {"dry-run", NULL, "show the plan, and stop"},
                                  CU_OPTION_YES,
                                  CU_OPTION_JSON,
                                  {0}},
    .run = fetch,
};

const CuCommand cu_command_lock = {
    .name = "lock",
    .arguments = "[SPEC]",
    .summary = "Print a lock file that reproduces an install, or a plan for one",
    .example = "cuenv lock 12.6 --output cuenv.lock",
    .most = 1,
    .options = (const CuOption[]){{"output", "FILE", "write it here"}, CU_OPTIONS_PLAN, CU_OPTION_JSON, {0}},
    .run = lock,
};
