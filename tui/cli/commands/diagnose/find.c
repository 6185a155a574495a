#include "tui/cli/output.h"
#include "tui/render/diagnosis.h"

static CuExit run(CuCall *call, GError **error G_GNUC_UNUSED) {
    g_autoptr(CuFound) found = cu_find(cu_call_inventory(call), cu_call_argument(call, 0));
    if (cu_call_has(call, "json")) {
        cu_output_json(cu_found_json(found));
        return CU_EXIT_DONE;
    }
    /* Not wrapped, so that the flags can be pasted. */
    g_autoptr(CuPage) page = cu_page_new(0);
    cu_render_found(page, found);
    cu_output_print(call, page);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_find_name = {
    .name = "find",
    .arguments = "NAME",
    .summary = "Show which toolkits have a symbol, type or file, and the flag that links it",
    .example = "cuenv find cufftExecC2R",
    .least = 1,
    .most = 1,
    .options = (const CuOption[]){CU_OPTION_JSON, {0}},
    .run = run,
};
