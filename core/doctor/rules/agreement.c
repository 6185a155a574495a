/* Tools that take different toolkits, and projects that ask for another release. */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"
#include "core/resolve/consumers.h"
#include "core/resolve/usage.h"
#include "core/toolkit/python.h"

#include <string.h>

static void report_torch(CuDiagnosis *c, CuReached nvcc, CuVersion wanted, bool foreign) {
    const CuReleaseRange major = {{{wanted.part[0], 0}, 2}, {{wanted.part[0], 99}, 2}};
    const CuReleaseRange exact = {wanted, wanted};
    CuFinding *finding =
        cu_report(c, TOOLKITS_DISAGREE, "PyTorch was built with %s, and refuses to build extensions with %s.",
                  cu_diagnosis_release_text(c, wanted), cu_diagnosis_release_text(c, nvcc.release));
    finding->unconfirmed = foreign;
    cu_evidence_reached(c, finding, "the toolkit that PyTorch takes", nvcc);
    const CuToolkit *toolkit = cu_provider_choose(c, NULL, wanted, cu_probe_release, &exact).toolkit;
    cu_fix_switch(c, finding, nvcc,
                  toolkit ?: cu_provider_choose(c, NULL, wanted, cu_probe_release, &major).toolkit, wanted);
}

static CuReached reached_by(CuDiagnosis *c, const GPtrArray *consumers, const char *name) {
    CU_EACH (const CuConsumer *, consumer, consumers)
        if (g_str_equal(consumer->name, name) && consumer->toolkit)
            return (CuReached){cu_diagnosis_keep(c, g_strdup(consumer->path)),
                               cu_diagnosis_keep(c, g_strdup(consumer->reason)),
                               cu_version_series(consumer->toolkit->version), !consumer->fixed};
    return (CuReached){0};
}

static CuVersion torch_release(CuDiagnosis *c) {
    g_autoptr(GPtrArray) sites = cu_python_sites(c->context);
    const CuSite *site = cu_python_find(sites, "torch");
    return site ? cu_python_torch_cuda(site) : (CuVersion){0};
}

static void explain_torch(CuDiagnosis *c, const CuSymptom *symptom) {
    g_autoptr(GPtrArray) consumers = cu_consumers_predict(cu_diagnosis_inventory(c));
    const CuVersion found = cu_version_parse(symptom->name);
    const CuReached here = reached_by(c, consumers, "pytorch");
    const bool same = here.path && !cu_releases_differ(found, here.release);
    report_torch(c, same ? here : (CuReached){.why = "the log states its release", .release = found},
                 symptom->detail[0] ? cu_version_parse(symptom->detail) : torch_release(c),
                 !same || !found.count);
}

static void explain_addon(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuVersion torch = cu_version_parse(symptom->name);
    const CuVersion here = torch_release(c);
    const char *package = cu_diagnosis_keep(c, g_ascii_strdown(symptom->file, -1));
    CuFinding *finding =
        cu_report(c, TOOLKITS_DISAGREE, "PyTorch was built with CUDA %s, and %s with CUDA %s.", CU_V(torch),
                  package, symptom->detail);
    finding->unconfirmed =
        !here.count || cu_releases_differ(here, torch) || cu_diagnosis_is_foreign(c, symptom);
    cu_evidence(finding, "the log says: %s", symptom->message);
    if (g_str_equal(package, "torchvision") || g_str_equal(package, "torchaudio"))
        cu_fix_say(finding,
                   "Install both from one index:\npip install --force-reinstall torch %s --index-url "
                   "https://download.pytorch.org/whl/cu%u%u",
                   package, torch.part[0], torch.part[1]);
    else
        cu_fix_say(finding, "Install a build of %s for CUDA %s, or build it again with that release.",
                   package, CU_V(torch));
}

static void explain_old_copy(CuDiagnosis *c, const CuSymptom *symptom) {
    CuFinding *finding = cu_report(c, LIBRARY_SHADOWED, "JAX loaded version %s of %s, and needs %s or later.",
                                   symptom->name, symptom->file, symptom->detail);
    finding->unconfirmed = true;
    cu_evidence(finding, "the usual cause is a toolkit on LD_LIBRARY_PATH, which outranks JAX's wheels");
    cu_fix_say(
        finding,
        "Try without the variable, and if that does not help, update the wheels:\nunset LD_LIBRARY_PATH");
}

void cu_explain_releases(CuDiagnosis *c) {
    const CuSymptom *symptom = cu_log_first(c->log, CU_SYMPTOM_OLD_RELEASE);
    if (cu_log_first(c->log, CU_SYMPTOM_TORCH_RELEASE))
        explain_torch(c, cu_log_first(c->log, CU_SYMPTOM_TORCH_RELEASE));
    if (cu_log_first(c->log, CU_SYMPTOM_TORCH_ADDON))
        explain_addon(c, cu_log_first(c->log, CU_SYMPTOM_TORCH_ADDON));
    if (cu_log_first(c->log, CU_SYMPTOM_OLD_COPY))
        explain_old_copy(c, cu_log_first(c->log, CU_SYMPTOM_OLD_COPY));
    if (!symptom)
        return;
    const CuReleaseRange wanted = {.first = cu_version_series(cu_version_parse(symptom->detail))};
    CuFinding *finding = cu_report(
        c, TOOLKITS_DISAGREE, "The project needs CUDA %s or later, and %s.", symptom->detail,
        symptom->name[0] ? cu_diagnosis_text(c, "CMake found %s", symptom->name) : "found an older one");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    finding->unconfirmed |= !symptom->name[0] && (!nvcc.path || cu_release_range_has(wanted, nvcc.release));
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    cu_fix_switch(c, finding, nvcc,
                  cu_provider_choose(c, NULL, wanted.first, cu_probe_release, &wanted).toolkit, wanted.first);
}

/* A tool's fall-back to /usr/local/cuda is how most machines with two toolkits are, and the loader and the
   wheels have rules of their own. What counts is a compiler that a variable or CMake's order picks. */
static bool picks_compiler(const CuConsumer *consumer) {
    return consumer->toolkit && !consumer->fixed && !g_str_has_prefix(consumer->reason, "the default") &&
           (g_str_equal(consumer->name, "cmake") || g_str_equal(consumer->name, "pytorch") ||
            g_strv_contains(cu_root_variables, consumer->reason));
}

static void check_consumers(CuDiagnosis *c, const GPtrArray *consumers) {
    const CuConsumer *shell = consumers->pdata[0];
    CuFinding *finding = NULL;
    CU_EACH (const CuConsumer *, consumer, consumers) {
        if (!shell->toolkit || !picks_compiler(consumer) ||
            !cu_releases_differ(shell->toolkit->version, consumer->toolkit->version))
            continue;
        if (!finding) {
            finding = cu_report(c, TOOLKITS_DISAGREE, "The shell's nvcc is of %s, but %s would take %s.",
                                cu_diagnosis_release_text(c, shell->toolkit->version), consumer->title,
                                cu_diagnosis_release_text(c, consumer->toolkit->version));
            cu_evidence(finding, "shell: %s; %s", cu_diagnosis_describe(c, shell->path), shell->reason);
            cu_fix_select(c, finding, shell->toolkit, true);
        }
        cu_evidence(finding, "%s: %s; %s", consumer->title, cu_diagnosis_describe(c, consumer->path),
                    consumer->reason);
        cu_evidence_origin(c, finding, consumer->reason, NULL);
    }
}

static bool is_from_variable(const CuUsedFile *file) {
    return file->path && g_str_has_suffix(file->rule, "PATH");
}

/* Only a mismatch that a variable brings about is the user's to mend. A newer library of one soname is
 * allowed. */
static bool report_use(CuDiagnosis *c, const CuUse *use) {
    const CuUsedFile *header = &use->files[CU_STAGE_COMPILE];
    for (CuStage stage = CU_STAGE_LINK;
         use->status == CU_STATUS_MISMATCH && header->toolkit && stage < CU_STAGE_COUNT; stage++) {
        const CuUsedFile *library = &use->files[stage];
        const bool loads = stage == CU_STAGE_LOAD;
        if (!library->toolkit || !cu_releases_differ(header->toolkit->version, library->toolkit->version) ||
            !(is_from_variable(library) || (!loads && is_from_variable(header))) ||
            (loads && (cu_version_compare(library->toolkit->version, header->toolkit->version) > 0 ||
                       g_str_equal(header->rule, "default folder"))))
            continue;
        CuFinding *finding = cu_findings_add(
            c->findings, loads ? CU_CODE_LIBRARY_SHADOWED : CU_CODE_HEADER_LIBRARY_MISMATCH, c->severity,
            "For %s the compiler takes the header of %s, but the %s takes the library of %s.",
            cu_component(use->id)->title, cu_diagnosis_release_text(c, header->toolkit->version),
            cu_stage_name(stage), cu_diagnosis_release_text(c, library->toolkit->version));
        cu_evidence(finding, "header: %s, through %s", cu_diagnosis_describe(c, header->path), header->rule);
        cu_evidence(finding, "library: %s, through %s", cu_diagnosis_describe(c, library->path),
                    library->rule);
        cu_evidence_origin(c, finding, is_from_variable(library) ? library->rule : header->rule, NULL);
        const CuToolkit *toolkit = cu_diagnosis_active(c) ?: header->toolkit;
        cu_fix_select(c, finding, toolkit, toolkit->parts[use->id].status == CU_STATUS_OK);
        return true;
    }
    return false;
}

static void check_usage(CuDiagnosis *c) {
    for (CuCompiler compiler = 0; compiler < CU_COMPILER_COUNT; compiler++) {
        g_autoptr(GPtrArray) uses = cu_usage_survey(cu_diagnosis_inventory(c), compiler);
        CU_EACH (const CuUse *, use, uses) {
            const CuToolkit *active = cu_diagnosis_active(c);
            if ((!active || active->parts[use->id].header_path) && report_use(c, use))
                return;
        }
    }
}

void cu_check_agreement(CuDiagnosis *c) {
    g_autoptr(GPtrArray) consumers = cu_consumers_predict(cu_diagnosis_inventory(c));
    const CuReached for_torch = reached_by(c, consumers, "pytorch");
    const CuVersion torch = torch_release(c);
    check_consumers(c, consumers);
    check_usage(c);
    if (!torch.count || !for_torch.release.count || torch.part[0] == for_torch.release.part[0])
        return;
    report_torch(c, for_torch, torch, false);
    /* Someone who only runs PyTorch has chosen no toolkit, and needs none. */
    if (g_str_has_prefix(for_torch.why, "the default"))
        ((CuFinding *)c->findings->pdata[c->findings->len - 1])->severity = CU_SEVERITY_INFO;
}
