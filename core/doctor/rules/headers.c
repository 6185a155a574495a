/* Headers and identifiers that the compiler does not find. */
#include "core/doctor/rules/rules.h"

#include "core/doctor/build.h"

#include <string.h>

/* Each costs a search of headers, and a few show the cause as well as all. */
enum { MOST_NAMES_CHECKED = 12 };

static const char *probe_moved_header(CuDiagnosis *c, const CuToolkit *toolkit, const void *header) {
    return cu_probe_header(c, toolkit, header)
               ?: cu_probe_header(c, toolkit, cu_diagnosis_text(c, "nvtx3/%s", (const char *)header));
}

static const char *probe_compiler_with_header(CuDiagnosis *c, const CuToolkit *toolkit, const void *header) {
    return toolkit->can_compile ? cu_probe_header(c, toolkit, header) : NULL;
}

/* A library's header includes the runtime's, which wheels keep in other folders. */
static void fix_by_including(CuDiagnosis *c, CuFinding *finding, CuProvider provider, const char *header) {
    cu_fix_flag(finding, cu_diagnosis_text(c, "-I%.*s", (int)(strlen(provider.path) - strlen(header) - 1),
                                           provider.path));
    static const char *const beside[] = {"cuda_runtime_api.h", "crt/host_config.h", "nv/target"};
    for (size_t i = 0; i < G_N_ELEMENTS(beside); i++) {
        const char *path = cu_probe_header(c, provider.toolkit, beside[i]);
        if (path)
            cu_fix_flag(finding,
                        cu_diagnosis_text(c, "-I%.*s", (int)(strlen(path) - strlen(beside[i]) - 1), path));
    }
    cu_fix_say_flags(c, finding, "the compile command");
}

static void fix_by_getting(CuDiagnosis *c, CuFinding *finding, const char *header, CuVersion release) {
    const CuFamily *family = cu_family_of_header(header);
    if (g_str_has_prefix(header, "helper_"))
        cu_fix_say(finding, "It belongs to NVIDIA's cuda-samples, which toolkits have not shipped since "
                            "11.6. Get those, and add -I for their Common folder.");
    else
        cu_fix_install(c, finding, release, family ? family->library : NULL);
}

static void report_header_of_other_release(CuDiagnosis *c, const CuSymptom *symptom,
                                           const CuLifetime *lifetime, CuReached used) {
    CuFinding *finding = cu_report(c, API_NOT_IN_TOOLKIT, "%s %s, and the build uses CUDA %s.", symptom->name,
                                   cu_diagnosis_keep(c, cu_lifetime_describe(lifetime)), CU_V(used.release));
    finding->unconfirmed = !used.path || cu_diagnosis_is_foreign(c, symptom);
    cu_evidence_reached(c, finding, "headers", used);
    const CuToolkit *toolkit = finding->unconfirmed ? NULL : cu_diagnosis_owner(c, used.path);
    const char *moved = toolkit ? probe_moved_header(c, toolkit, symptom->name) : NULL;
    if (moved) {
        cu_evidence(finding, "it moved to %s", moved);
        fix_by_including(c, finding, (CuProvider){toolkit, moved}, symptom->name);
    }
    cu_fix_switch(
        c, finding, used,
        cu_provider_choose(c, NULL, used.release, probe_compiler_with_header, symptom->name).toolkit,
        cu_lifetime_nearest(lifetime, used.release));
}

static void report_header_not_found(CuDiagnosis *c, const CuSymptom *symptom, CuVersion release) {
    const char *header = symptom->name;
    const bool foreign = cu_diagnosis_is_foreign(c, symptom);
    const CuToolkit *used = foreign ? NULL : cu_reach_toolkit(c, symptom);
    const CuProvider provider =
        foreign ? (CuProvider){0}
                : cu_provider_choose(c, used, used ? used->version : release, probe_moved_header, header);
    const bool elsewhere = used && provider.toolkit && provider.toolkit != used;
    CuFinding *finding =
        foreign || (provider.toolkit && !elsewhere)
            ? cu_report(c, HEADER_NOT_FOUND, "The compiler does not look in the folder that has %s.", header)
        : elsewhere ? cu_report(c, HEADER_NOT_FOUND, "The install in use, of %s, has no %s.",
                                cu_diagnosis_release_text(c, used->version), header)
                    : cu_report(c, HEADER_NOT_FOUND, "No CUDA install here has %s.", header);
    finding->unconfirmed = foreign;
    for (guint i = 0; symptom->command && !foreign && i < symptom->command->include_folders->len; i++)
        if (cu_path_follows_selection(c, symptom->command->include_folders->pdata[i]))
            cu_evidence(finding, "the command looks in %s, which lacks it",
                        (char *)symptom->command->include_folders->pdata[i]);
    if (used && used != provider.toolkit)
        cu_evidence(finding, "in use: %s", cu_diagnosis_describe(c, used->root));
    if (provider.toolkit)
        cu_evidence(finding, "it is here: %s", cu_diagnosis_describe(c, provider.path));
    if (provider.toolkit && !(elsewhere && cu_releases_differ(used->version, provider.toolkit->version)))
        fix_by_including(c, finding, provider, header);
    if (provider.toolkit && cu_probe_header(c, provider.toolkit, header))
        cu_fix_select(c, finding, provider.toolkit,
                      cu_probe_header(c, provider.toolkit, "crt/host_config.h") != NULL);
    if (foreign)
        cu_fix_say(
            finding,
            "Add -I with the toolkit's include folder (from CUDA 13, include/cccl too for Thrust and CUB).");
    if (!provider.toolkit || elsewhere)
        fix_by_getting(c, finding, header, used ? cu_version_series(used->version) : release);
}

void cu_explain_headers(CuDiagnosis *c) {
    const CuSymptom *symptom = cu_log_first(c->log, CU_SYMPTOM_NO_HEADER);
    if (!symptom || c->findings->len)
        return;
    const CuLifetime *lifetime = cu_history_find_header(cu_diagnosis_history(c), symptom->name);
    g_autoptr(GArray) copies =
        cu_reach_headers(c, symptom, cu_reach_command(c, symptom), "cuda_runtime_api.h");
    const CuReached used = copies->len ? g_array_index(copies, CuReached, 0) : (CuReached){0};
    const CuToolkit *owner = cu_diagnosis_owner(c, used.path);
    if (cu_lifetime_excludes(lifetime, used.release) && !(owner && cu_probe_header(c, owner, symptom->name)))
        report_header_of_other_release(c, symptom, lifetime, used);
    else
        report_header_not_found(c, symptom, used.release);
}

/* A template, a changed signature or a member of a namespace cannot be told by looking for its name. */
static bool only_history_knows(const char *name) {
    return strchr(name, '(') || g_str_has_prefix(name, "cub.") || g_str_has_prefix(name, "thrust.") ||
           g_str_equal(name, "texture") || g_str_equal(name, "surface");
}

static const char *probe_names(CuDiagnosis *c, const CuToolkit *toolkit, const void *names) {
    const char *header = NULL;
    CU_EACH (const char *, name, (const GPtrArray *)names) {
        const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), name);
        if (cu_lifetime_excludes(lifetime, toolkit->version) || !cu_probe_compiler(c, toolkit, NULL))
            return NULL;
        if (!(header = only_history_knows(name) ? toolkit->nvcc : cu_toolkit_declares(c, toolkit, name)))
            return NULL;
    }
    return header;
}

static const char *probe_declaration(CuDiagnosis *c, const CuToolkit *toolkit, const void *name) {
    return cu_toolkit_declares(c, toolkit, name);
}

/* The headers that the command took, if they lack the name. Where they have it, the fault is in the source.
 */
static bool find_lacking(CuDiagnosis *c, const CuSymptom *symptom, CuReached *lacking) {
    const char *name = symptom->name;
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), name);
    const CuFamily *family = cu_family_of_name(name);
    const char *known =
        lifetime ? NULL : cu_provider_choose(c, NULL, (CuVersion){0}, probe_declaration, name).path;
    if (!lifetime && !known)
        return false;
    const bool of_library = family && !g_str_has_prefix(family->library, "cuda");
    const char *header = !of_library ? "cuda_runtime_api.h"
                         : !lifetime ? cu_diagnosis_text(c, "%s.h", family->header)
                                     : lifetime->header;
    g_autoptr(GArray) copies = cu_reach_headers(c, symptom, cu_reach_command(c, symptom), header);
    for (guint i = 0; i < copies->len; i++) {
        *lacking = g_array_index(copies, CuReached, i);
        const bool readable = lacking->path && cu_is_file(lacking->path) && !only_history_knows(name);
        if (readable ? !cu_folder_declares(c, cu_diagnosis_parent(c, lacking->path), name) &&
                           (!lifetime || cu_lifetime_is_bounded(lifetime) || lacking->release.part[0] < 12)
                     : cu_lifetime_excludes(lifetime, lacking->release))
            return true;
        /* nvcc's own headers outrank the later guesses. */
        if (g_str_has_suffix(symptom->file, ".cu") && i + 1 < copies->len &&
            !g_str_has_prefix(g_array_index(copies, CuReached, i + 1).why, CU_NAMED_IN_LOG))
            break;
    }
    *lacking = (CuReached){0};
    return copies->len == 0 && cu_lifetime_is_bounded(lifetime) && !strchr(name, '(');
}

static const char *title_of(CuDiagnosis *c, const char *name) {
    return strchr(name, '(') ? cu_diagnosis_text(c, "This form of %s", name) : name;
}

static CuFinding *report_names(CuDiagnosis *c, const GPtrArray *names, CuReached used) {
    const char *name = names->pdata[0];
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), name);
    const char *fate = cu_lifetime_is_bounded(lifetime) ? cu_diagnosis_keep(c, cu_lifetime_describe(lifetime))
                                                        : "is in other releases";
    const char *uses = used.release.count ? cu_diagnosis_text(c, "the headers of CUDA %s", CU_V(used.release))
                                          : "headers that lack it";
    CuFinding *finding =
        cu_report(c, API_NOT_IN_TOOLKIT, "%s %s, and the build uses %s.", title_of(c, name), fate, uses);
    if (names->len > 1)
        cu_evidence(finding, "missing for the same reason: %s", cu_diagnosis_list(c, names));
    cu_evidence_reached(c, finding, "headers", used);
    return finding;
}

void cu_explain_identifiers(CuDiagnosis *c) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const CuSymptom *first = NULL;
    CuReached used = {0};
    guint checked = 0;
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_UNDECLARED]) {
        CuReached lacking = {0};
        const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), symptom->name);
        if (c->findings->len || (!cu_lifetime_is_bounded(lifetime) && checked++ >= MOST_NAMES_CHECKED))
            continue;
        if (first ? cu_lifetime_excludes(lifetime, used.release) : find_lacking(c, symptom, &lacking))
            g_ptr_array_add(names, symptom->name);
        if (names->len && !first) {
            first = symptom;
            used = lacking;
        }
    }
    if (!first)
        return;
    const CuProvider provider = cu_provider_choose(c, NULL, used.release, probe_names, names);
    CuFinding *finding = report_names(c, names, used);
    finding->unconfirmed = !used.path || !cu_is_file(used.path) || cu_diagnosis_is_foreign(c, first);
    if (provider.toolkit && !finding->unconfirmed && !only_history_knows(names->pdata[names->len - 1]))
        cu_evidence(finding, "it is declared in %s", cu_diagnosis_describe(c, provider.path));
    CuVersion release = used.release;
    CU_EACH (const char *, name, names)
        if (cu_lifetime_is_bounded(cu_history_find(cu_diagnosis_history(c), name)))
            release = cu_lifetime_nearest(cu_history_find(cu_diagnosis_history(c), name), release);
    cu_fix_switch(c, finding, used, provider.toolkit,
                  cu_version_compare(release, used.release) ? release : (CuVersion){0});
}
