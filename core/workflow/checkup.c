#include "core/workflow/checkup.h"

#include "core/base/text.h"
#include "core/doctor/doctor.h"
#include "core/resolve/usage.h"
#include "core/toolkit/examine.h"

static bool has_code(const GPtrArray *findings, CuCode code) {
    CU_EACH (const CuFinding *, finding, findings)
        if (finding->code == code && finding->severity != CU_SEVERITY_INFO)
            return true;
    return false;
}

static bool reports_mismatch(const GPtrArray *findings) {
    return has_code(findings, CU_CODE_HEADER_LIBRARY_MISMATCH) ||
           has_code(findings, CU_CODE_COMPILER_HEADER_MISMATCH);
}

static void advise_on_install(CuFinding *finding, const CuToolkit *toolkit) {
    if (toolkit->origin == CU_ORIGIN_CUENV)
        cu_finding_add_step(finding, (CuFixStep){.kind = CU_FIX_REPAIR, .spec = toolkit->id});
    else
        cu_finding_advise(finding,
                          "Before you use this install, install it again with the tool that made it");
}

static CuFinding *check_parts(const CuToolkit *toolkit) {
    if (!cu_toolkit_count(toolkit, CU_STATUS_MISMATCH))
        return NULL;
    g_autofree char *name = cu_toolkit_describe(toolkit);
    const bool is_compiler = toolkit->parts[CU_NVCC].status == CU_STATUS_MISMATCH;
    const CuCode code = is_compiler ? CU_CODE_COMPILER_HEADER_MISMATCH : CU_CODE_HEADER_LIBRARY_MISMATCH;
    CuFinding *finding =
        cu_finding_new(code, CU_SEVERITY_WARNING, "%s holds parts of different releases.", name);
    cu_finding_add_fact(finding, CU_FROM_MACHINE, "root: %s", toolkit->root);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        if (toolkit->parts[id].status == CU_STATUS_MISMATCH)
            cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s: %s", cu_component(id)->title,
                                toolkit->parts[id].note);
    advise_on_install(finding, toolkit);
    return finding;
}

static CuFinding *check_files(const CuToolkit *toolkit) {
    if (!toolkit->problems->len)
        return NULL;
    CuFinding *finding = cu_finding_new(CU_CODE_INSTALL_DAMAGED, CU_SEVERITY_WARNING,
                                        "The install in %s is damaged.", toolkit->root);
    CU_EACH (const char *, problem, toolkit->problems)
        cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s", problem);
    advise_on_install(finding, toolkit);
    return finding;
}

static void add_used_files(CuFinding *finding, const CuUse *use) {
    for (CuStage stage = 0; stage < CU_STAGE_COUNT; stage++)
        if (use->files[stage].path)
            cu_finding_add_fact(finding, CU_FROM_MACHINE, "for %s, the %s takes %s: %s",
                                cu_component(use->id)->title, cu_stage_name(stage),
                                cu_version_text(use->files[stage].version).text, use->files[stage].path);
}

static CuFinding *check_usage(CuInventory *inventory, CuCompiler compiler) {
    g_autoptr(GPtrArray) uses = cu_usage_survey(inventory, compiler);
    CuFinding *finding = NULL;
    CU_EACH (const CuUse *, use, uses) {
        if (use->status != CU_STATUS_MISMATCH)
            continue;
        if (!finding)
            finding = cu_finding_new(CU_CODE_HEADER_LIBRARY_MISMATCH, CU_SEVERITY_WARNING,
                                     "A program built here with plain %s could take parts of two releases.",
                                     cu_compiler_name(compiler));
        add_used_files(finding, use);
    }
    if (finding)
        cu_finding_advise(finding, "Select a toolkit that has all that your program uses, and build with it");
    return finding;
}

GPtrArray *cu_checkup_run(const CuContext *context, const char *folder, GError **error) {
    g_autoptr(CuInventory) inventory = cu_inventory_load_examined(context);
    GPtrArray *findings = cu_doctor_examine(inventory, folder, error);
    if (!findings)
        return NULL;
    const CuToolkit *active = cu_inventory_active(inventory);
    const bool covers_damage = has_code(findings, CU_CODE_INSTALL_DAMAGED);
    const bool covers_parts = reports_mismatch(findings);
    const bool covers_usage = covers_parts || has_code(findings, CU_CODE_COMPONENT_MISSING);
    const bool active_explains_usage = active && cu_toolkit_count(active, CU_STATUS_MISMATCH);
    CuFinding *mixed = NULL;
    for (CuCompiler compiler = 0; compiler < CU_COMPILER_COUNT; compiler++)
        if (!mixed && !covers_usage && !active_explains_usage)
            mixed = cu_findings_append(findings, check_usage(inventory, compiler));
    CU_EACH (const CuToolkit *, toolkit, inventory->toolkits) {
        if (toolkit != active || !covers_damage)
            cu_findings_append(findings, check_files(toolkit));
        if (toolkit != active || !covers_parts)
            cu_findings_append(findings, check_parts(toolkit));
    }
    return findings;
}
