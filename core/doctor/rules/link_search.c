/* Libraries that the linker does not find: named by -l, or needed by another library. */
#include "core/doctor/rules/rules.h"

#include <string.h>

static const char *probe_all_linkable(CuDiagnosis *c, const CuToolkit *toolkit, const void *names) {
    const char *path = NULL;
    CU_EACH (const char *, name, (const GPtrArray *)names)
        if (!(path = cu_probe_linkable(c, toolkit, name)))
            return NULL;
    return path;
}

static void add_searched_folders(CuDiagnosis *c, CuFinding *finding, const CuInvocation *command) {
    enum { MOST_SHOWN = 4 };
    for (guint i = 0; command && i < MIN(command->library_folders->len, MOST_SHOWN); i++) {
        const char *folder = command->library_folders->pdata[i];
        cu_evidence(finding, "the command looks in %s, which %s", folder,
                    cu_is_folder(folder) ? "lacks it" : "does not exist");
    }
    const char *home = cu_context_get(c->context, "CUDA_HOME");
    if (home && cu_is_folder(home) && !cu_folder_has(home, "lib64"))
        cu_evidence(finding, "CUDA_HOME, %s, is not in NVIDIA's layout: it has no lib64", home);
}

/* -L helps only where the library has the name that -l asks for. A standard root adds that name. */
static void fix_search(CuDiagnosis *c, CuFinding *finding, const CuSymptom *symptom, const GPtrArray *names,
                       const CuToolkit *toolkit) {
    bool plain = true;
    CU_EACH (const char *, name, names) {
        const char *path = cu_probe_linkable(c, toolkit, name);
        cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, path));
        plain &= name[0] == ':' || !g_str_has_prefix(cu_link_flag(c, path), "-l:");
        cu_fix_flag(finding, cu_diagnosis_text(c, "-L%s", cu_diagnosis_parent(c, path)));
    }
    const bool by_meson =
        g_str_has_prefix(symptom->message, "find requested") || g_str_has_prefix(symptom->message, "ERROR");
    if (!plain)
        cu_evidence(finding, "that install has no name without a number, which -l needs");
    if (plain && !by_meson)
        cu_fix_say_flags(c, finding, "the link command");
    else
        g_ptr_array_set_size(finding->fix_flags, 0);
    cu_fix_select(c, finding, toolkit, !(symptom->command && symptom->command->is_bare_linker));
}

static void explain_unfound(CuDiagnosis *c, const CuSymptom *symptom) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) flags = cu_strings_new();
    CU_EACH (const CuSymptom *, each, c->log->symptoms[CU_SYMPTOM_NO_LIBRARY]) {
        g_ptr_array_add(names, each->name);
        cu_strings_add(flags, "-l%s", each->name);
    }
    const bool foreign = cu_diagnosis_is_foreign(c, symptom);
    const CuToolkit *used = foreign ? NULL : cu_reach_toolkit(c, symptom);
    const CuVersion release = used ? cu_version_series(used->version) : (CuVersion){0};
    const CuToolkit *toolkit =
        foreign ? NULL : cu_provider_choose(c, used, release, probe_all_linkable, names).toolkit;
    const bool elsewhere = used && toolkit && cu_releases_differ(release, toolkit->version);
    CuFinding *finding =
        elsewhere ? cu_report(c, LIBRARY_NOT_FOUND, "The install in use, of CUDA %s, has no library for %s.",
                              CU_V(release), cu_diagnosis_list(c, flags))
        : toolkit || foreign
            ? cu_report(c, LIBRARY_NOT_FOUND,
                        "The linker does not look in the folder that has the library for %s.",
                        cu_diagnosis_list(c, flags))
            : cu_report(c, LIBRARY_NOT_FOUND, "No CUDA install here has the library for %s.",
                        cu_diagnosis_list(c, flags));
    finding->unconfirmed = foreign;
    if (!foreign)
        add_searched_folders(c, finding, symptom->command);
    else
        cu_fix_say(finding, "Add -L with the toolkit's library folder: lib64, or lib under conda and macOS, "
                            "or lib64/stubs for -lcuda.");
    if (toolkit)
        fix_search(c, finding, symptom, names, toolkit);
    if (g_str_equal(symptom->name, "nvToolsExt") && !toolkit)
        cu_fix_say(finding, "libnvToolsExt left in CUDA 12.9. Include nvtx3/nvToolsExt.h, which needs no "
                            "library, and drop the flag.");
    else if (elsewhere || (!toolkit && !foreign))
        cu_fix_install(c, finding, release, cu_diagnosis_keep(c, cu_library_stem(symptom->name)));
}

static void explain_indirect(CuDiagnosis *c, const CuSymptom *symptom) {
    const bool foreign = cu_diagnosis_is_foreign(c, symptom);
    const CuInvocation *command = cu_reach_command(c, symptom);
    const char *user = cu_diagnosis_locate(c, symptom, symptom->file);
    const bool is_driver = cu_is_driver_library(symptom->name);
    const CuToolkit *near = foreign ? NULL : cu_diagnosis_owner(c, user) ?: cu_reach_toolkit(c, symptom);
    const CuProvider provider = foreign ? (CuProvider){0}
                                        : cu_provider_choose(c, near, cu_diagnosis_release(c, user),
                                                             is_driver ? cu_probe_linkable : cu_probe_file,
                                                             is_driver ? "cuda" : symptom->name);
    CuFinding *finding = cu_findings_add(
        c->findings, provider.toolkit || foreign ? CU_CODE_LIBRARY_NOT_LINKED : CU_CODE_LIBRARY_NOT_FOUND,
        c->severity,
        "%s needs %s, which is not on the link line, and the linker does not search -L folders for it.",
        cu_path_name(user), symptom->name);
    finding->unconfirmed = foreign;
    cu_evidence(finding, "needed by %s", cu_diagnosis_describe(c, user));
    if (!provider.toolkit) {
        cu_fix_say(finding, "Add -Wl,-rpath-link with the folder that has %s.",
                   cu_diagnosis_quote(c, symptom->name));
        cu_fix_install(c, finding, cu_soname_releases(symptom->name).last,
                       cu_diagnosis_keep(c, cu_library_stem(symptom->name)));
        return;
    }
    cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, provider.path));
    CU_EACH (const CuSymptom *, each, c->log->symptoms[CU_SYMPTOM_INDIRECT]) {
        const char *path = each == symptom ? provider.path : cu_probe_file(c, provider.toolkit, each->name);
        if (path)
            cu_fix_link(c, finding, command, path);
        if (path)
            cu_fix_linker_flag(finding, command,
                               cu_diagnosis_text(c, "-rpath-link=%s", cu_diagnosis_parent(c, path)));
    }
    cu_fix_say_flags(c, finding, "the end of the link command");
}

void cu_explain_link_search(CuDiagnosis *c) {
    if (cu_log_first(c->log, CU_SYMPTOM_NO_LIBRARY) && !c->findings->len)
        explain_unfound(c, cu_log_first(c->log, CU_SYMPTOM_NO_LIBRARY));
    /* Alone, the linker's note about it is only a warning. */
    if (cu_log_first(c->log, CU_SYMPTOM_INDIRECT) && cu_log_first(c->log, CU_SYMPTOM_UNDEFINED))
        explain_indirect(c, cu_log_first(c->log, CU_SYMPTOM_INDIRECT));
}
