/* Libraries that the loader does not find, cannot read, or finds under a false name. */
#include "core/doctor/rules/rules.h"

#include "core/env/apply.h"
#include "core/link/elf.h"
#include "core/link/search.h"
#include "core/toolkit/python.h"

#include <string.h>

static bool is_whole(const GPtrArray *trace) {
    CU_EACH (const CuLoaded *, loaded, trace) {
        if (!loaded->binary && cu_is_cuda_library(cu_path_name(loaded->name)))
            return false;
        g_autoptr(GArray) imports = loaded->binary ? cu_binary_imports(loaded->binary) : NULL;
        for (guint i = 0; imports && i < imports->len; i++) {
            const CuImport *import = &g_array_index(imports, CuImport, i);
            const CuFamily *family = cu_family_of_name(import->name);
            if (family && !g_str_equal(family->library, "cuda") &&
                !cu_loader_resolve(trace, import->name, import->version))
                return false;
        }
    }
    return true;
}

typedef struct {
    const GPtrArray *trace;
    const char *soname;
} Load;

/* Plays the load again in the environment that selecting the toolkit would give. */
static const char *probe_loads(CuDiagnosis *c, const CuToolkit *toolkit, const void *data) {
    const Load *load = data;
    const char *own = cu_probe_file(c, toolkit, load->soname);
    if (!own)
        return NULL;
    g_autoptr(GPtrArray) folders = cu_toolkit_paths(toolkit, CU_FOLDER_LIB);
    g_autoptr(CuEnvPlan) plan = cu_env_plan_new();
    cu_env_plan_add(plan, CU_ENV_STEP_PREPEND, "LD_LIBRARY_PATH",
                    cu_diagnosis_keep(c, cu_strings_join(folders, ":")));
    g_auto(GStrv) env = cu_env_apply(c->context, plan);
    CuContext selected = *c->context;
    selected.env = env;
    if (!load->trace) {
        g_auto(CuHit) hit = cu_search_loader(&selected, load->soname);
        return cu_is_same_file(hit.path, own) ? own : NULL;
    }
    g_autoptr(GPtrArray) trace =
        cu_loader_trace(&selected, ((const CuLoaded *)load->trace->pdata[0])->path, NULL);
    return trace && is_whole(trace) ? own : NULL;
}

const CuToolkit *cu_toolkit_that_loads(CuDiagnosis *c, const GPtrArray *trace, const char *soname,
                                       const CuToolkit *preferred) {
    const Load load = {trace, soname};
    return cu_provider_choose(c, preferred, preferred ? preferred->version : (CuVersion){0}, probe_loads,
                              &load)
        .toolkit;
}

static void fix_by_getting(CuDiagnosis *c, CuFinding *finding, const char *soname, CuReleaseRange range) {
    const char *stem = cu_diagnosis_keep(c, cu_library_stem(soname));
    const char *number = strstr(soname, ".so.") ? strstr(soname, ".so.") + strlen(".so.") : "";
    const CuToolkit *active = finding->unconfirmed ? NULL : cu_diagnosis_active(c);
    if (g_str_has_prefix(stem, "cudnn") || g_str_equal(stem, "nccl")) {
        const char *wheel = cu_diagnosis_text(c, "nvidia-%s-cu%u%s", stem[0] == 'n' ? "nccl" : "cudnn",
                                              active && number[0] != '8' ? active->version.part[0] : 12,
                                              *number ? cu_diagnosis_text(c, "==%s.*", number) : "");
        cu_fix_say(finding, "It is released apart from the toolkit. For Python:\npip install %s",
                   cu_diagnosis_quote(c, wheel));
        return;
    }
    const bool fits = active && (!range.first.count || cu_release_range_has(range, active->version));
    cu_fix_install(c, finding,
                   fits               ? cu_version_series(active->version)
                   : range.last.count ? range.last
                                      : range.first,
                   stem);
}

/* A name without a number is in no wheel, and only a standard root adds it. */
static const char *probe_soname(CuDiagnosis *c, const CuToolkit *toolkit, const void *soname) {
    return g_str_has_suffix(soname, ".so")
               ? cu_probe_linkable(c, toolkit, cu_diagnosis_keep(c, cu_library_stem(soname)))
               : cu_probe_file(c, toolkit, soname);
}

static bool report_broken_link(CuDiagnosis *c, const char *soname) {
    g_autoptr(GPtrArray) folders = cu_context_folders(c->context, "LD_LIBRARY_PATH");
    CU_EACH (const char *, folder, folders) {
        const char *path = cu_diagnosis_keep(c, cu_path(folder, soname));
        if (cu_is_present(path) && !cu_is_file(path)) {
            cu_report_damaged(c, path, cu_diagnosis_text(c, "%s is a link that leads nowhere", path));
            return true;
        }
    }
    return false;
}

static const CuToolkit *toolkit_of_python(CuDiagnosis *c, const char *soname) {
    g_autoptr(GPtrArray) sites = cu_python_sites(c->context);
    CU_EACH (const CuSite *, site, sites) {
        g_autoptr(GPtrArray) found =
            cu_text_is_plain(soname)
                ? cu_folder_glob(site->path, cu_diagnosis_text(c, "nvidia/*/lib/%s", soname))
                : NULL;
        if (found && found->len)
            return cu_diagnosis_owner(c, found->pdata[0]);
    }
    return NULL;
}

void cu_report_missing_soname(CuDiagnosis *c, const GPtrArray *trace, const char *soname, bool foreign) {
    if (cu_is_driver_library(soname)) {
        cu_report_no_driver(c, soname, foreign);
        return;
    }
    if (!foreign && report_broken_link(c, soname))
        return;
    const CuReleaseRange range = cu_soname_releases(soname);
    const CuProvider provider =
        foreign ? (CuProvider){0}
                : cu_provider_choose(c, toolkit_of_python(c, soname), (CuVersion){0}, probe_soname, soname);
    const char *of = range.first.count ? cu_diagnosis_text(c, ", a library of %s",
                                                           cu_diagnosis_keep(c, cu_release_range_text(range)))
                                       : "";
    CuFinding *finding = provider.toolkit || foreign
                             ? cu_report(c, LIBRARY_NOT_FOUND,
                                         "The loader does not look in any folder that has %s%s.", soname, of)
                             : cu_report(c, LIBRARY_NOT_FOUND, "No install here has %s%s.", soname, of);
    finding->unconfirmed = foreign;
    const CuLoaded *wanted = trace ? cu_loader_find(trace, soname) : NULL;
    if (wanted && wanted->requester)
        cu_evidence(finding, "needed by %s", wanted->requester->path);
    if (!foreign)
        cu_evidence(finding, "LD_LIBRARY_PATH is %s",
                    cu_context_get(c->context, "LD_LIBRARY_PATH") ?: "not set");
    if (!provider.toolkit) {
        fix_by_getting(c, finding, soname, range);
        return;
    }
    cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, provider.path));
    const CuToolkit *toolkit = cu_toolkit_that_loads(c, trace, cu_path_name(provider.path), provider.toolkit);
    if (toolkit)
        cu_fix_select(c, finding, toolkit, true);
    else
        cu_fix_say(finding,
                   "Tell the loader where it is:\nexport "
                   "LD_LIBRARY_PATH=%s\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"",
                   cu_diagnosis_quote(c, cu_diagnosis_parent(c, provider.path)));
}

void cu_report_damaged(CuDiagnosis *c, const char *path, const char *problem) {
    const CuToolkit *owner =
        cu_diagnosis_owner(c, path) ?: cu_diagnosis_owner(c, cu_diagnosis_parent(c, path));
    CuFinding *finding = cu_report(c, INSTALL_DAMAGED, "The install is damaged: %s.", problem);
    finding->unconfirmed = !cu_is_present(path);
    cu_evidence(finding, "%s", cu_diagnosis_describe(c, path));
    if (owner && owner->origin == CU_ORIGIN_CUENV)
        cu_fix_say(finding, "Repair it:\ncuenv verify %s --repair", owner->id);
    else
        cu_fix_say(finding, "Install it again with the tool that installed it%s.",
                   owner ? cu_diagnosis_text(c, " (%s)", cu_origin_name(owner->origin)) : "");
}

bool cu_report_false_soname(CuDiagnosis *c, const char *path) {
    const char *name = cu_path_name(path);
    g_autofree char *soname =
        strstr(name, ".so.") && cu_is_cuda_library(name) ? cu_elf_soname(path, NULL) : NULL;
    const char *suffix = soname ? strstr(soname, ".so.") : NULL;
    /* A file's full name starts with its soname's major, and CUPTI's is named after a year. */
    const CuVersion claimed =
        suffix ? cu_version_parse(strstr(name, ".so.") + strlen(".so.")) : (CuVersion){0};
    if (!suffix || claimed.count > 2 ||
        claimed.part[0] == cu_version_scan(suffix + strlen(".so."), NULL).part[0])
        return false;
    CuFinding *finding = cu_report(
        c, FALSE_SONAME, "%s is really %s under another name, and the two are not compatible.", name, soname);
    cu_evidence(finding, "%s", cu_diagnosis_describe(c, path));
    cu_fix_say(finding, "Delete the false name:\nrm %s", cu_diagnosis_quote(c, path));
    const CuToolkit *toolkit = cu_toolkit_that_loads(c, NULL, name, NULL);
    if (toolkit)
        cu_fix_select(c, finding, toolkit, true);
    else
        fix_by_getting(c, finding, name, cu_soname_releases(name));
    return true;
}

void cu_explain_sonames(CuDiagnosis *c) {
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_UNLOADABLE])
        if (!cu_diagnosis_has(c, CU_CODE_INSTALL_DAMAGED))
            cu_report_damaged(c, symptom->name,
                              cu_diagnosis_text(c, "%s is not a whole library", cu_path_name(symptom->name)));
    const CuSymptom *first = NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_NO_SONAME]) {
        if (first && cu_is_driver_library(cu_path_name(symptom->name)) ==
                         cu_is_driver_library(cu_path_name(first->name))) {
            g_ptr_array_add(others, symptom->name);
            continue;
        }
        const char *program = !symptom->file[0] ? NULL
                              : strchr(symptom->file, '/')
                                  ? cu_diagnosis_locate(c, symptom, symptom->file)
                                  : cu_diagnosis_keep(c, cu_context_find_program(c->context, symptom->file));
        g_autoptr(GPtrArray) trace = program ? cu_loader_trace(c->context, program, NULL) : NULL;
        if (!first || !cu_diagnosis_has(c, cu_is_driver_library(symptom->name) ? CU_CODE_DRIVER_MISSING
                                                                               : CU_CODE_LIBRARY_NOT_FOUND))
            cu_report_missing_soname(c, trace, cu_path_name(symptom->name),
                                     cu_diagnosis_is_foreign(c, symptom));
        first = first ? first : symptom;
    }
    if (others->len)
        cu_evidence((CuFinding *)c->findings->pdata[c->findings->len - 1], "also not found: %s",
                    cu_diagnosis_list(c, others));
}

static bool check_folder(CuDiagnosis *c, const char *folder) {
    g_autoptr(GPtrArray) names = cu_folder_list(folder);
    CU_EACH (const char *, name, names) {
        const char *path = cu_is_cuda_library(name) ? cu_diagnosis_keep(c, cu_path(folder, name)) : NULL;
        const char *real = path ? cu_diagnosis_keep(c, cu_path_real(path)) : NULL;
        /* Only a link to another name is worth opening. */
        if (real && !g_str_has_prefix(cu_path_name(real), name) && cu_report_false_soname(c, path))
            return true;
    }
    return false;
}

void cu_check_sonames(CuDiagnosis *c) {
    g_autoptr(GPtrArray) folders = cu_context_folders(c->context, "LD_LIBRARY_PATH");
    if (cu_diagnosis_active(c))
        g_ptr_array_extend_and_steal(folders, cu_toolkit_paths(cu_diagnosis_active(c), CU_FOLDER_LIB));
    CU_EACH (const char *, folder, folders)
        if (check_folder(c, folder))
            return;
}

void cu_check_install(CuDiagnosis *c) {
    const CuToolkit *toolkit = cu_diagnosis_active(c);
    if (toolkit && toolkit->problems->len)
        cu_report_damaged(c, toolkit->root, toolkit->problems->pdata[0]);
    for (CuComponentId id = CU_CUDART; toolkit && id < CU_COMPONENT_COUNT; id++) {
        const CuPart *part = &toolkit->parts[id];
        if (cu_diagnosis_has(c, CU_CODE_COMPILER_HEADER_MISMATCH) || part->status != CU_STATUS_MISMATCH ||
            !part->header_path || !part->library_path ||
            !cu_version_conflicts(cu_version_cut(part->header, 2), part->library))
            continue;
        CuFinding *finding =
            cu_report(c, HEADER_LIBRARY_MISMATCH,
                      "In this shell's toolkit, the header of %s is version %s and its library %s.",
                      cu_component(id)->title, CU_V(part->header), CU_V(part->library));
        cu_evidence(finding, "header: %s", part->header_path);
        cu_evidence(finding, "library: %s", part->library_path);
        cu_fix_install(c, finding, cu_version_series(toolkit->version), cu_component(id)->library);
        return;
    }
}
