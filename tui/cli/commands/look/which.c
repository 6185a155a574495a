#include "tui/cli/output.h"
#include "tui/render/consumers.h"

static CuExit run(CuCall *call, GError **error G_GNUC_UNUSED) {
    g_autoptr(GPtrArray) consumers = cu_consumers_predict(cu_call_inventory(call));
    g_autoptr(GPtrArray) mismatches = cu_usage_mismatches(cu_call_inventory(call));
    if (cu_call_has(call, "json")) {
        cu_output_json(cu_consumers_json(consumers, mismatches));
        return CU_EXIT_DONE;
    }
    g_autoptr(CuPage) page = cu_output_page();
    cu_render_consumer_list(page, consumers, true);
    cu_render_agreement(page, consumers, mismatches);
    cu_output_print(call, page);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_which = {
    .name = "which",
    .arguments = "",
    .summary = "Show the toolkit that each build tool would take here, and why",
    .example = "cuenv which",
    .options = (const CuOption[]){CU_OPTION_JSON, {0}},
    .run = run,
};
