/* No toolkit, or a wrong one, is reached: variables, PATH, and tools that disagree. */
#include "core/doctor/rules/rules.h"

#include <string.h>

/* The toolkit that a malformed value was meant to name. */
static const CuToolkit *meant_by(CuDiagnosis *c, const char *value) {
    g_auto(GStrv) parts = g_strsplit_set(value, ":;\"'\r", -1);
    const CuToolkit *toolkit = NULL;
    for (char **part = parts; *part && !toolkit; part++)
        if (*g_strstrip(*part))
            toolkit = cu_diagnosis_owner(c, cu_diagnosis_keep(c, cu_context_expand(c->context, *part)));
    return toolkit;
}

static const char *fault_of_value(CuDiagnosis *c, const char *value, bool is_root) {
    if (!g_file_test(value, G_FILE_TEST_EXISTS))
        return strchr(value, ':')         ? "is written like a list, with a colon, but must be one path"
               : value[0] == '~'          ? "starts with a ~ that the shell did not expand"
               : strpbrk(value, "\"'\r$") ? "holds a stray quote, $ or carriage return"
               : cu_is_present(value)     ? "is a link that leads nowhere"
                                          : "names a path that does not exist";
    if (!is_root)
        return cu_is_program(value) ? NULL : "is not a program";
    if (!cu_is_folder(value))
        return "names a file, not a toolkit's folder";
    static const char *const inner[] = {"bin", "include", "lib", "lib64", NULL};
    const char *plain = cu_diagnosis_keep(c, g_canonicalize_filename(value, c->context->cwd));
    if (g_strv_contains(inner, cu_path_name(plain)) && !cu_folder_has(value, "bin/nvcc"))
        return "names a folder inside a toolkit, not its root";
    return cu_diagnosis_owner(c, value) || cu_folder_has(value, "bin/nvcc")
               ? NULL
               : "names a folder that holds no CUDA toolkit";
}

static void offer_compiler(CuDiagnosis *c, CuFinding *finding, const CuToolkit *preferred, CuVersion near,
                           bool ends_it) {
    const CuProvider provider = finding->unconfirmed
                                    ? (CuProvider){0}
                                    : cu_provider_choose(c, preferred, near, cu_probe_compiler, NULL);
    if (provider.toolkit)
        cu_fix_select(c, finding, provider.toolkit, ends_it);
    else
        cu_fix_install(c, finding, near, NULL);
}

static bool report_value(CuDiagnosis *c, const char *name, const char *fault) {
    const char *value = cu_context_get(c->context, name);
    if (!fault)
        return false;
    CuFinding *finding = cu_report(c, BAD_VARIABLE, "%s %s.", name, fault);
    cu_evidence(finding, "%s=%s", name, value);
    cu_evidence_origin(c, finding, name, NULL);
    offer_compiler(c, finding, meant_by(c, value), cu_diagnosis_release(c, value), true);
    cu_fix_say(finding, "Then correct or delete the line that sets %s.", name);
    return true;
}

static bool check_values(CuDiagnosis *c) {
    static const char *const programs[] = {"CUDACXX", "PYTORCH_NVCC", "CUDA_NVCC_EXECUTABLE",
                                           "TRITON_PTXAS_PATH"};
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    for (const char *const *name = cu_root_variables; *name; name++) {
        const char *value = cu_context_get(c->context, *name);
        if (value && !cu_strings_contain(reported, value) &&
            report_value(c, *name, fault_of_value(c, value, true)))
            g_ptr_array_add(reported, (char *)value);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        /* These may also hold a bare name, a launcher or flags. */
        const char *value = cu_context_get(c->context, programs[i]);
        if (value && strchr(value, '/') && !strchr(value, ' ') &&
            report_value(c, programs[i], fault_of_value(c, value, false)))
            g_ptr_array_add(reported, (char *)value);
    }
    return reported->len > 0;
}

/* conda's activation of nvcc leaves its -ccbin behind when the environment is left or deleted. */
static void check_host_variables(CuDiagnosis *c) {
    static const char *const names[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                        "CUDAHOSTCXX"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = cu_context_get(c->context, names[i]);
        const bool holds_flags = value && g_str_has_suffix(names[i], "FLAGS");
        g_autoptr(CuInvocation) command =
            holds_flags ? cu_invocation_parse(cu_diagnosis_text(c, "nvcc any.cu %s", value), c->context->cwd)
                        : NULL;
        const char *compiler = command ? command->host_compiler : holds_flags ? NULL : value;
        if (!compiler || compiler[0] != '/' || g_file_test(compiler, G_FILE_TEST_EXISTS))
            continue;
        CuFinding *finding =
            cu_report(c, BAD_VARIABLE, "%s names a host compiler that does not exist.", names[i]);
        cu_evidence(finding, "%s=%s", names[i], value);
        cu_evidence_origin(c, finding, names[i], NULL);
        cu_fix_say(finding, "Let nvcc take the default one:\nunset %s", names[i]);
    }
}

static bool check_sudo(CuDiagnosis *c, const CuSymptom *symptom) {
    if (!cu_log_first(c->log, CU_CLUE_SUDO) && !cu_context_get(c->context, "SUDO_USER"))
        return false;
    CuFinding *finding = cu_report(
        c, BAD_VARIABLE, "sudo resets PATH and drops CUDA_HOME, so the command finds no CUDA toolkit.");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    if (cu_diagnosis_active(c))
        cu_evidence(finding, "without sudo, this shell has %s",
                    cu_diagnosis_describe(c, cu_diagnosis_active(c)->root));
    cu_fix_say(finding, "Build without sudo, or pass the variables through it:\nsudo env \"PATH=$PATH\" "
                        "\"CUDA_HOME=$CUDA_HOME\" COMMAND");
    return true;
}

/* The path is absent although the variable that it came from is well formed: the layout is not NVIDIA's. */
static void report_absent_path(CuDiagnosis *c, const CuSymptom *symptom) {
    const char *path = symptom->name;
    const char *name = cu_path_name(path);
    const bool from_empty = g_str_has_prefix(path, "/bin/") || g_str_has_prefix(path, "/lib64/");
    const bool follows = from_empty || cu_path_follows_selection(c, path);
    const bool is_library = cu_is_nvidia_library(name);
    const CuCode code = is_library                 ? CU_CODE_LIBRARY_NOT_FOUND
                        : strstr(path, "/include") ? CU_CODE_HEADER_NOT_FOUND
                                                   : CU_CODE_BAD_VARIABLE;
    CuFinding *finding =
        cu_findings_add(c->findings, code, c->severity, "The build expects %s, which does not exist%s.", path,
                        from_empty ? ": CUDA_HOME, or a variable like it, is not set" : "");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    const char *home = cu_context_get(c->context, "CUDA_HOME");
    if (follows && home)
        cu_evidence(finding, "CUDA_HOME is %s", cu_diagnosis_describe(c, home));
    else if (!follows)
        cu_evidence(finding, "neither CUDA_HOME nor PATH leads to %s, so the build names it itself",
                    cu_diagnosis_describe(c, path));
    const CuProvider provider =
        is_library && !finding->unconfirmed
            ? cu_provider_choose(c, NULL, cu_diagnosis_release(c, path), cu_probe_linkable,
                                 cu_diagnosis_keep(c, cu_library_stem(name)))
            : (CuProvider){0};
    if (provider.toolkit) {
        cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, provider.path));
        cu_fix_select(c, finding, provider.toolkit, follows && g_str_has_suffix(name, ".so"));
    } else {
        offer_compiler(c, finding, NULL, cu_diagnosis_release(c, path), follows && g_str_equal(name, "nvcc"));
    }
    if (!follows)
        cu_fix_say(finding, "Make the build take CUDA from $CUDA_HOME.");
}

static void report_unreached(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuToolkit *active = cu_diagnosis_active(c);
    const bool foreign = cu_diagnosis_is_foreign(c, symptom);
    const char *nvcc = foreign ? NULL : cu_diagnosis_keep(c, cu_context_find_program(c->context, "nvcc"));
    const bool wants_tool = !g_str_equal(symptom->name, "toolkit");
    CuFinding *finding =
        !nvcc
            ? cu_report(c, BAD_VARIABLE, "No nvcc is on PATH%s, so the build finds no CUDA toolkit.",
                        cu_context_get(c->context, "CUDA_HOME") || foreign ? "" : " and CUDA_HOME is not set")
        : wants_tool && !g_str_equal(symptom->name, "nvcc")
            ? cu_report(c, BAD_VARIABLE, "%s is not on PATH, though an nvcc is.", symptom->name)
            : cu_report(c, BAD_VARIABLE,
                        "The build does not find the toolkit of the nvcc on PATH: it needs CUDA_HOME and its "
                        "like set to a root in NVIDIA's layout.");
    finding->unconfirmed = foreign;
    if (nvcc)
        cu_evidence(finding, "the first nvcc on PATH is %s", cu_diagnosis_describe(c, nvcc));
    else if (!foreign)
        cu_evidence(finding, "PATH=%s", cu_context_get(c->context, "PATH") ?: "");
    if (active && !active->can_compile && !foreign)
        cu_evidence(finding, "%s has libraries only, and cannot compile",
                    cu_diagnosis_describe(c, active->root));
    const bool has_tool =
        !wants_tool ||
        g_strv_contains((const char *const[]){"nvcc", "ptxas", "nvlink", "fatbinary", NULL}, symptom->name);
    offer_compiler(c, finding, NULL, (CuVersion){0}, has_tool);
}

/* nvcc finds its parts from its own path, and does not resolve a link to itself. */
static bool check_linked_nvcc(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    const CuToolkit *toolkit = cu_diagnosis_owner(c, nvcc.path);
    if (!toolkit || !cu_is_same_file(nvcc.path, toolkit->nvcc) ||
        !cu_is_file(cu_diagnosis_text(c, "%s.profile", toolkit->nvcc)) ||
        cu_is_file(cu_diagnosis_text(c, "%s.profile", nvcc.path)))
        return false;
    CuFinding *finding = cu_findings_add(
        c->findings, symptom->kind == CU_SYMPTOM_NO_HEADER ? CU_CODE_HEADER_NOT_FOUND : CU_CODE_BAD_VARIABLE,
        c->severity,
        "nvcc is started through a link in another folder, where it finds neither its headers nor its own "
        "tools.");
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    cu_evidence(finding, "there is no nvcc.profile beside the link");
    cu_fix_switch(c, finding, nvcc, toolkit, toolkit->version);
    return true;
}

static void report_lost_part(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    cu_report_damaged(c, nvcc.path ? nvcc.path : symptom->name,
                      cu_diagnosis_text(c, "nvcc cannot find its own %s", cu_path_name(symptom->name)));
}

void cu_explain_missing_toolkit(CuDiagnosis *c) {
    if (cu_log_first(c->log, CU_SYMPTOM_NO_HOST))
        check_host_variables(c);
    const CuSymptom *symptom =
        cu_log_first(c->log, CU_SYMPTOM_NO_PATH) ?: cu_log_first(c->log, CU_SYMPTOM_NO_TOOLKIT);
    const CuSymptom *search =
        cu_log_first(c->log, CU_SYMPTOM_NO_HEADER) ?: cu_log_first(c->log, CU_SYMPTOM_NO_LIBRARY);
    const CuSymptom *any = symptom ? symptom : search;
    if (!any || c->findings->len)
        return;
    const bool is_part = g_str_has_suffix(any->name, "cicc") || g_str_has_suffix(any->name, "cudafe++") ||
                         g_str_has_suffix(any->name, "link.stub");
    if (!cu_diagnosis_is_foreign(c, any) &&
        (check_values(c) ||
         ((is_part || g_str_equal(any->name, "cuda_runtime.h")) && check_linked_nvcc(c, any))))
        return;
    if (!symptom || check_sudo(c, symptom))
        return;
    if (is_part)
        report_lost_part(c, symptom);
    else if (strchr(symptom->name, '/') && !cu_is_file(symptom->name))
        report_absent_path(c, symptom);
    else if (!strchr(symptom->name, '/') && !cu_is_nvidia_library(symptom->name))
        report_unreached(c, symptom);
}

static const char *probe_libdevice(CuDiagnosis *c, const CuToolkit *toolkit,
                                   const void *unused G_GNUC_UNUSED) {
    return cu_diagnosis_keep(c, cu_toolkit_find(toolkit, CU_FOLDER_LIBDEVICE, "libdevice.10.bc"));
}

void cu_explain_libdevice(CuDiagnosis *c) {
    const CuSymptom *symptom = cu_log_first(c->log, CU_SYMPTOM_NO_LIBDEVICE);
    if (!symptom || c->findings->len)
        return;
    CuFinding *finding = cu_report(c, LIBRARY_NOT_FOUND,
                                   "The compiler looks for libdevice under nvvm/libdevice of a toolkit's "
                                   "root, and was given no such root.");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    const CuProvider provider = finding->unconfirmed
                                    ? (CuProvider){0}
                                    : cu_provider_choose(c, NULL, (CuVersion){0}, probe_libdevice, NULL);
    const bool for_clang = g_str_has_prefix(symptom->message, "find libdevice for");
    if (provider.toolkit) {
        cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, provider.path));
        cu_fix_select(c, finding, provider.toolkit, for_clang && provider.toolkit->can_compile);
    } else {
        cu_fix_install(c, finding, (CuVersion){0}, NULL);
    }
    if (!for_clang)
        cu_fix_say(finding, "Then tell XLA:\nexport XLA_FLAGS=--xla_gpu_cuda_data_dir=\"$CUDA_HOME\"");
}

static void check_list(CuDiagnosis *c, const char *variable) {
    g_autoptr(GPtrArray) folders = cu_context_folders(c->context, variable);
    CU_EACH (const char *, folder, folders) {
        /* NVIDIA's container images name folders that only a GPU host fills, so those are not CUDA's own. */
        if (cu_is_folder(folder) || !cu_diagnosis_release(c, folder).count ||
            cu_is_folder(cu_diagnosis_parent(c, folder)))
            continue;
        CuFinding *finding =
            cu_report(c, BAD_VARIABLE, "%s names a toolkit that is no longer there.", variable);
        cu_evidence(finding, "%s does not exist", folder);
        cu_evidence_origin(c, finding, variable, cu_path_name(cu_diagnosis_parent(c, folder)));
        cu_fix_say(finding, "Delete %s from the line that sets %s.", cu_diagnosis_quote(c, folder), variable);
        return;
    }
}

void cu_check_variables(CuDiagnosis *c) {
    check_host_variables(c);
    if (check_values(c))
        return;
    check_list(c, "PATH");
    check_list(c, "LD_LIBRARY_PATH");
}
