#include "tui/cli/commands/install/options.h"
#include "tui/cli/output.h"
#include "tui/render/install.h"

static CuExit run(CuCall *call, GError **error) {
    g_autoptr(CuTask) task = cu_listing_start(call->context, cu_request_of_call(call));
    g_autoptr(CuListing) listing = cu_listing_finish(task, error);
    if (!listing)
        return CU_EXIT_FAILED;
    g_autoptr(CuMachine) machine = cu_machine_load(call->context);
    g_autoptr(GArray) releases = cu_available_list(machine, listing);
    if (cu_call_has(call, "json")) {
        cu_output_json(cu_available_json(listing, releases));
        return CU_EXIT_DONE;
    }
    g_autoptr(CuPage) page = cu_output_page();
    cu_render_available(page, releases);
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_DIM, "From %s, %s. To get one: cuenv install RELEASE",
                 cu_source_names[listing->source], listing->origin);
    cu_output_print(call, page);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_available = {
    .name = "available",
    .arguments = "",
    .summary = "List the releases that can be installed, and which of them run here",
    .example = "cuenv available --from nvidia",
    .options = (const CuOption[]){CU_OPTIONS_SOURCE, CU_OPTION_STORE, CU_OPTION_JSON, {0}},
    .run = run,
};
