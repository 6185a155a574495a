#include "core/doctor/doctor.h"
#include "tui/cli/output.h"
#include "tui/render/diagnosis.h"

static CuExit run(CuCall *call, GError **error) {
    if (cu_call_has(call, "markdown") && cu_call_has(call, "json")) {
        cu_error_set(error, "give --markdown or --json, not both");
        return CU_EXIT_FAILED;
    }
    g_autoptr(GPtrArray) findings =
        cu_doctor_examine(cu_call_inventory(call), cu_call_argument(call, 0), error);
    if (!findings)
        return CU_EXIT_FAILED;
    if (!cu_call_has(call, "markdown"))
        return cu_output_findings(call, findings, "No problem found.");
    g_autoptr(CuMachine) machine = cu_machine_load(call->context);
    g_autofree char *report = cu_render_markdown(machine, findings);
    fputs(report, stdout);
    return cu_findings_matter(findings) ? CU_EXIT_FOUND : CU_EXIT_DONE;
}

const CuCommand cu_command_doctor = {
    .name = "doctor",
    .arguments = "[FOLDER]",
    .summary = "Check this shell, the driver, and a build folder or Python environment",
    .example = "cuenv doctor build",
    .most = 1,
    .options = (const CuOption[]){CU_OPTION_JSON,
                                  {"markdown", NULL,
                                   "print a report for a bug tracker, without home, user and host names"},
                                  {0}},
    .run = run,
};
