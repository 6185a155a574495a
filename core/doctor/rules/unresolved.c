/* Symbols and symbol versions that are missing once the loader has found every library. */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"

#include <string.h>

static bool satisfies(const CuBinary *binary, const CuImport *import) {
    return binary && (import->name ? cu_binary_defines(binary, import->name, import->version)
                                   : cu_binary_has_version(binary, import->version));
}

typedef struct {
    const char *soname;
    const CuImport *import;
} Need;

static const char *probe_need(CuDiagnosis *c, const CuToolkit *toolkit, const void *data) {
    const Need *need = data;
    const char *path = cu_probe_file(c, toolkit, need->soname);
    return satisfies(cu_diagnosis_binary(c, path), need->import) ? path : NULL;
}

/* The copy that USER was meant to get: on its own run path, among the wheels beside it, or in any install. */
static const char *find_intended(CuDiagnosis *c, const CuLoaded *user, const Need *need, bool *is_own) {
    g_autoptr(GPtrArray) folders = cu_loaded_run_path(c->context, user);
    const char *wheels = strstr(user->path, "-packages/");
    if (wheels)
        g_ptr_array_extend_and_steal(
            folders,
            cu_folder_glob(cu_diagnosis_text(c, "%.*s-packages", (int)(wheels - user->path), user->path),
                           "nvidia/*/lib"));
    *is_own = true;
    CU_EACH (const char *, folder, folders) {
        const char *path = cu_diagnosis_keep(c, cu_path(folder, need->soname));
        if (satisfies(cu_diagnosis_binary(c, path), need->import))
            return path;
    }
    *is_own = false;
    return cu_provider_choose(c, cu_diagnosis_owner(c, user->path), cu_diagnosis_release(c, user->path),
                              probe_need, need)
        .path;
}

static void fix_shadowing(CuDiagnosis *c, CuFinding *finding, const GPtrArray *trace, const CuLoaded *taken,
                          const char *intended, bool is_own) {
    const char *folder = cu_diagnosis_parent(c, taken->path);
    const CuToolkit *toolkit =
        cu_toolkit_that_loads(c, trace, cu_path_name(intended), cu_diagnosis_owner(c, intended));
    if (g_str_equal(taken->rule, "LD_PRELOAD"))
        cu_fix_say(finding, "Stop preloading it:\nunset LD_PRELOAD");
    else if (is_own && g_str_equal(taken->rule, "LD_LIBRARY_PATH"))
        cu_fix_say(finding, "Take that folder off the variable:\n%s",
                   cu_variable_without(c, taken->rule, folder));
    else if (!toolkit)
        cu_fix_say(finding, "Load the right copy first:\nexport LD_PRELOAD=%s",
                   cu_diagnosis_quote(c, intended));
    if (toolkit)
        cu_fix_select(c, finding, toolkit, true);
    if (g_str_has_prefix(taken->rule, "LD_"))
        cu_evidence_origin(c, finding, taken->rule, cu_path_name(cu_diagnosis_parent(c, folder)));
}

/* nvJitLink's functions end in the release that they came with: __nvJitLinkCreate_12_4. */
static CuVersion release_needed(CuDiagnosis *c, const CuImport *import, CuVersion near) {
    const CuLifetime *lifetime = import->name ? cu_history_find(cu_diagnosis_history(c), import->name) : NULL;
    const char *digits = import->name && g_str_has_prefix(import->name, "__nvJitLink")
                             ? strpbrk(import->name, G_CSET_DIGITS)
                             : NULL;
    if (digits)
        return cu_version_parse(cu_diagnosis_keep(c, g_strdelimit(g_strdup(digits), "_", '.')));
    return cu_lifetime_is_bounded(lifetime) ? cu_lifetime_nearest(lifetime, near) : (CuVersion){0};
}

static void report_no_copy(CuDiagnosis *c, const CuLoaded *user, const CuLoaded *taken,
                           const CuImport *import) {
    const char *wanted = import->name ? import->name : import->version;
    const bool among_wheels = strstr(taken->path, "-packages/nvidia/") != NULL;
    const CuVersion release = release_needed(c, import, cu_diagnosis_release(c, taken->path));
    const CuCode code = g_str_has_prefix(taken->rule, "LD_") && cu_is_cuda_library(cu_path_name(user->path))
                            ? CU_CODE_LIBRARY_SHADOWED
                        : among_wheels ? CU_CODE_HEADER_LIBRARY_MISMATCH
                                       : CU_CODE_API_NOT_IN_TOOLKIT;
    CuFinding *finding = cu_findings_add(
        c->findings, code, c->severity, "%s needs %s%s, and no %s here has it.", cu_path_name(user->path),
        wanted, release.count ? cu_diagnosis_text(c, ", of CUDA %s", CU_V(release)) : "",
        cu_path_name(taken->name));
    cu_evidence(finding, "the loader takes %s, through %s", cu_diagnosis_describe(c, taken->path),
                taken->rule);
    const CuComponentId id = cu_component_of_library(cu_path_name(taken->name));
    if (among_wheels && release.count && id != CU_COMPONENT_COUNT && cu_component(id)->tie == CU_TIE_SERIES)
        cu_fix_say(finding, "Update the wheel:\npip install 'nvidia_%s%s>=%s'", cu_component(id)->wheel,
                   release.part[0] < 13 ? cu_diagnosis_text(c, "_cu%u", release.part[0]) : "", CU_V(release));
    else
        cu_fix_install(c, finding, release, cu_diagnosis_keep(c, cu_library_stem(taken->name)));
}

/* TAKEN answers to the soname that USER asked for, and lacks what USER needs of it. */
static void report_wrong_copy(CuDiagnosis *c, const GPtrArray *trace, const CuLoaded *user,
                              const CuLoaded *taken, const CuImport *import) {
    const char *site = strstr(taken->path, "-packages/nvidia/");
    if (cu_report_false_soname(c, taken->path) ||
        (site && cu_report_colliding_wheels(
                     c, cu_diagnosis_text(c, "%.*s-packages", (int)(site - taken->path), taken->path))))
        return;
    const Need need = {taken->binary->soname ? taken->binary->soname : cu_path_name(taken->name), import};
    if (cu_is_driver_library(need.soname)) {
        CuFinding *finding =
            cu_report(c, DRIVER_TOO_OLD, "%s needs %s, which this driver is too old to have.",
                      cu_path_name(user->path), import->name ? import->name : import->version);
        cu_evidence(finding, "the loader takes %s, through %s", cu_diagnosis_describe(c, taken->path),
                    taken->rule);
        cu_fix_say(finding, "Update the NVIDIA driver, or build with an older toolkit.");
        return;
    }
    bool is_own = false;
    const char *intended = find_intended(c, user, &need, &is_own);
    if (!intended) {
        report_no_copy(c, user, taken, import);
        return;
    }
    CuFinding *finding = cu_report(c, LIBRARY_SHADOWED, "%s gives %s the %s of %s, which lacks %s.",
                                   taken->rule, cu_path_name(user->path), need.soname,
                                   cu_diagnosis_release_text(c, cu_diagnosis_release(c, taken->path)),
                                   import->name ? import->name : import->version);
    cu_evidence(finding, "needed by %s", cu_diagnosis_describe(c, user->path));
    cu_evidence(finding, "the loader takes %s, through %s", cu_diagnosis_describe(c, taken->path),
                taken->rule);
    cu_evidence(finding, "the copy that has it: %s", cu_diagnosis_describe(c, intended));
    fix_shadowing(c, finding, trace, taken, intended, is_own);
}

static const CuLoaded *find_supplier(const GPtrArray *trace, const CuImport *import) {
    const CuFamily *family = import->name ? cu_family_of_name(import->name) : NULL;
    if (import->file)
        return cu_is_nvidia_library(import->file) ? cu_loader_find(trace, import->file) : NULL;
    for (guint i = 1; family && i < trace->len; i++) {
        g_autofree char *stem = cu_library_stem(((const CuLoaded *)trace->pdata[i])->name);
        if (g_str_equal(stem, family->library))
            return trace->pdata[i];
    }
    return NULL;
}

/* Gives whether it found a wrong copy. Symbols whose library is not asked for at all go to FORGOTTEN. */
static bool check_imports(CuDiagnosis *c, const GPtrArray *trace, const CuLoaded *user,
                          GPtrArray *forgotten) {
    g_autoptr(GArray) imports = cu_binary_imports(user->binary);
    g_autoptr(GArray) versions = cu_binary_versions_needed(user->binary);
    g_array_append_vals(imports, versions->data, versions->len);
    for (guint i = 0; i < imports->len; i++) {
        const CuImport *import = &g_array_index(imports, CuImport, i);
        if (import->file ? !cu_is_nvidia_library(import->file) : !cu_family_of_name(import->name))
            continue;
        const CuLoaded *supplier = find_supplier(trace, import);
        if (supplier && (!supplier->binary || satisfies(supplier->binary, import)))
            continue;
        if (import->name && cu_loader_resolve(trace, import->name, import->version))
            continue;
        if (supplier && (import->file || cu_is_cuda_symbol(c, import->name))) {
            report_wrong_copy(c, trace, user, supplier, import);
            return true;
        }
        if (import->name && cu_is_cuda_symbol(c, import->name))
            g_ptr_array_add(forgotten, (char *)import->name);
    }
    return false;
}

static bool check_symbols(CuDiagnosis *c, const GPtrArray *trace, const CuSymptom *symptom) {
    CU_EACH (const CuLoaded *, user, trace) {
        g_autoptr(GPtrArray) forgotten = g_ptr_array_new();
        if (user->binary && check_imports(c, trace, user, forgotten))
            return true;
        if (forgotten->len) {
            cu_report_not_linked(c, forgotten, user->path, symptom);
            return true;
        }
    }
    return false;
}

/* `import torch` loads the wheels' libraries before any extension that is built on it. */
static bool is_preloaded(const GPtrArray *trace) {
    const CuLoaded *torch = cu_loader_find(trace, "libc10.so") ?: cu_loader_find(trace, "libtorch.so");
    return torch && !torch->path;
}

void cu_check_trace(CuDiagnosis *c, const GPtrArray *trace) {
    CU_EACH (const CuLoaded *, loaded, trace) {
        const char *name = cu_path_name(loaded->name);
        const guint before = c->findings->len;
        if (!loaded->requester || !cu_is_nvidia_library(name))
            continue;
        if (!loaded->path && !cu_diagnosis_has(c, CU_CODE_LIBRARY_NOT_FOUND))
            cu_report_missing_soname(c, trace, name, false);
        else if (loaded->problem)
            cu_report_damaged(c, loaded->path, loaded->problem);
        else if (cu_is_stub(c, loaded->path))
            cu_report_stub(c, loaded->path, loaded->rule);
        else if (loaded->binary && g_strcmp0(loaded->binary->soname, name) != 0)
            cu_report_false_soname(c, loaded->path);
        if (!loaded->path && c->findings->len > before && is_preloaded(trace)) {
            CuFinding *finding = c->findings->pdata[before];
            finding->severity = CU_SEVERITY_INFO;
            cu_evidence(finding, "this is an extension of PyTorch, which may load the library first");
        }
    }
    if (!cu_diagnosis_has(c, CU_CODE_FALSE_SONAME) && !is_preloaded(trace))
        check_symbols(c, trace, NULL);
}

/* Their makers linked these, so a symbol that is missing means a wrong copy and no forgotten flag. */
static bool is_of_framework(const char *path) {
    static const char *const patterns[] = {
        "*libtorch_cuda*",          "*-packages/torch/*", "*-packages/tensorflow/*",  "*-packages/jaxlib/*",
        "*-packages/jax_plugins/*", "*-packages/cupy*/*", "*-packages/onnxruntime/*", NULL};
    return cu_text_matches(path, patterns);
}

static void explain_from_text(CuDiagnosis *c, const CuSymptom *symptom) {
    const bool by_version = symptom->kind == CU_SYMPTOM_NO_VERSION;
    const CuImport import = {by_version ? NULL : symptom->name, symptom->detail, NULL};
    const char *user = symptom->file[0] ? cu_path_name(symptom->file) : "The program";
    const CuVersion release = release_needed(c, &import, (CuVersion){0});
    if (!by_version && !symptom->detail[0] && !cu_is_cuda_library(user) && !release.count &&
        !is_of_framework(symptom->file)) {
        g_autoptr(GPtrArray) symbols = g_ptr_array_new();
        g_ptr_array_add(symbols, symptom->name);
        if (cu_is_cuda_symbol(c, symptom->name))
            cu_report_not_linked(c, symbols, symptom->file[0] ? symptom->file : NULL, symptom);
        return;
    }
    CuFinding *finding =
        by_version
            ? cu_report(c, FALSE_SONAME, "%s is another library under that name: it lacks the version %s.",
                        symptom->name, symptom->detail)
            : cu_report(c, LIBRARY_SHADOWED, "%s got a copy of %s that lacks %s%s.", user,
                        symptom->detail[0] ? symptom->detail : "a CUDA library", symptom->name,
                        release.count ? cu_diagnosis_text(c, ", of CUDA %s", CU_V(release)) : "");
    finding->unconfirmed = true;
    cu_evidence(finding, "the usual causes: a toolkit on LD_LIBRARY_PATH, a link made by hand, or a module "
                         "imported earlier with its own copy");
    cu_fix_say(finding,
               "See which copy loads, and try without the variable:\ncuenv inspect %s\nunset LD_LIBRARY_PATH",
               cu_diagnosis_quote(c, symptom->file[0] ? symptom->file : "FILE"));
}

/* dlsym names the library that it searched, where the loader names the one in need. */
static bool explain_lookup(CuDiagnosis *c, const CuSymptom *symptom, const GPtrArray *trace) {
    const CuLoaded *library = trace->pdata[0];
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), symptom->name);
    if (!cu_is_nvidia_library(cu_path_name(library->path)) ||
        cu_binary_uses(library->binary, symptom->name) || symptom->kind != CU_SYMPTOM_UNRESOLVED)
        return false;
    if (cu_report_false_soname(c, library->path) || !cu_lifetime_is_bounded(lifetime))
        return true;
    const CuVersion release = cu_diagnosis_release(c, library->path);
    CuFinding *finding =
        cu_findings_add(c->findings,
                        cu_is_driver_library(cu_path_name(library->path)) ? CU_CODE_DRIVER_TOO_OLD
                                                                          : CU_CODE_API_NOT_IN_TOOLKIT,
                        c->severity, "%s %s, and the library that was opened lacks it.", symptom->name,
                        cu_diagnosis_keep(c, cu_lifetime_describe(lifetime)));
    cu_evidence(finding, "library: %s", cu_diagnosis_describe(c, library->path));
    const Need need = {library->binary->soname ?: "", &(CuImport){symptom->name, NULL, NULL}};
    const CuToolkit *toolkit = cu_provider_choose(c, NULL, release, probe_need, &need).toolkit;
    if (finding->code == CU_CODE_DRIVER_TOO_OLD)
        cu_fix_say(finding, "Update the NVIDIA driver.");
    else
        cu_fix_switch(c, finding,
                      (CuReached){.follows_selection = toolkit && cu_toolkit_that_loads(c, NULL, need.soname,
                                                                                        toolkit) == toolkit},
                      toolkit, cu_lifetime_nearest(lifetime, release));
    return true;
}

void cu_explain_unresolved(CuDiagnosis *c) {
    const CuSymptom *symptom =
        cu_log_first(c->log, CU_SYMPTOM_NO_VERSION) ?: cu_log_first(c->log, CU_SYMPTOM_UNRESOLVED);
    if (!symptom || (symptom->kind == CU_SYMPTOM_NO_VERSION && cu_report_false_soname(c, symptom->name)))
        return;
    const char *user = strchr(symptom->file, '/')
                           ? cu_diagnosis_locate(c, symptom, symptom->file)
                           : cu_diagnosis_keep(c, cu_context_find_program(c->context, symptom->file));
    g_autoptr(GPtrArray) trace = user ? cu_loader_trace(c->context, user, NULL) : NULL;
    /* A library of CUDA that lacks a name that is not CUDA's has a problem with the system, such as its
     * libstdc++. */
    if (!cu_family_of_name(symptom->name) && !cu_is_cuda_library(symptom->detail) &&
        symptom->kind == CU_SYMPTOM_UNRESOLVED && !strstr(symptom->name, "cudnn") &&
        !strstr(symptom->name, "gemm"))
        return;
    if (!trace || !(explain_lookup(c, symptom, trace) || check_symbols(c, trace, symptom)))
        explain_from_text(c, symptom);
}
