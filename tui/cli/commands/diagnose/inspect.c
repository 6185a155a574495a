#include "tui/cli/output.h"
#include "tui/render/diagnosis.h"
#include "tui/render/findings.h"

static CuExit run(CuCall *call, GError **error) {
    g_autoptr(CuInspection) inspection = cu_inspect(call->context, cu_call_argument(call, 0), error);
    if (!inspection)
        return CU_EXIT_FAILED;
    if (cu_call_has(call, "json")) {
        json_t *json = cu_inspection_json(inspection);
        json_object_set_new(json, "findings", cu_render_findings_json(call->context, inspection->findings));
        cu_output_json(json);
        return cu_findings_matter(inspection->findings) ? CU_EXIT_FOUND : CU_EXIT_DONE;
    }
    g_autoptr(CuPage) page = cu_output_page();
    cu_render_inspection(page, inspection);
    cu_output_print(call, page);
    return cu_output_findings(call, inspection->findings, "No CUDA problem found.");
}

const CuCommand cu_command_inspect = {
    .name = "inspect",
    .arguments = "FILE",
    .summary = "Show what a binary was built for, needs and would load, without running it",
    .example = "cuenv inspect build/app",
    .least = 1,
    .most = 1,
    .options = (const CuOption[]){CU_OPTION_JSON, {0}},
    .run = run,
};
