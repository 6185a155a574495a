/* Build folders and objects that remember another toolkit. */
#include "core/doctor/rules/rules.h"

#include "core/doctor/build.h"

#include <string.h>

enum { MOST_EXTENSIONS = 20 };

static void report_gone(CuDiagnosis *c, const CuRemembered *entry) {
    CuFinding *finding =
        cu_report(c, STALE_BUILD, "The build folder remembers %s, which no longer exists.", entry->path);
    cu_evidence(finding, "%s names it", entry->record);
    if (cu_diagnosis_active(c))
        cu_evidence(finding, "this shell has %s", cu_diagnosis_describe(c, cu_diagnosis_active(c)->root));
    cu_fix_say(finding, "Make the build forget it, then configure again:\n%s",
               cu_build_reset_command(c, entry->record));
}

static void report_other(CuDiagnosis *c, const CuRemembered *entry, const CuToolkit *active) {
    CuFinding *finding =
        cu_report(c, STALE_BUILD,
                  "The build folder was configured with %s, and keeps to it although this shell has %s.",
                  cu_diagnosis_release_text(c, cu_diagnosis_release(c, entry->path)),
                  cu_diagnosis_release_text(c, active->version));
    cu_evidence(finding, "%s names %s", entry->record, cu_diagnosis_describe(c, entry->path));
    cu_evidence(finding, "this shell has %s", cu_diagnosis_describe(c, active->root));
    cu_fix_say(finding, "Make the build forget it, then configure again:\n%s",
               cu_build_reset_command(c, entry->record));
}

/* Wheels are another install than the compiler's by design. */
static bool is_of_other_toolkit(CuDiagnosis *c, const char *path, const CuToolkit *active) {
    const CuToolkit *owner = active && !strstr(path, "-packages/") ? cu_diagnosis_owner(c, path) : NULL;
    return owner && !g_str_equal(path, "/usr/include") && !g_str_equal(path, "/usr/local/include") &&
           cu_releases_differ(owner->version, active->version);
}

static bool check_records(CuDiagnosis *c) {
    g_autoptr(GArray) remembered = cu_build_remembered(c, c->folder);
    for (guint i = 0; i < remembered->len; i++) {
        const CuRemembered *entry = &g_array_index(remembered, CuRemembered, i);
        const bool gone = !g_file_test(entry->path, G_FILE_TEST_EXISTS) &&
                          !cu_path_is_inside(entry->path, cu_diagnosis_parent(c, entry->record));
        if (gone)
            report_gone(c, entry);
        else if (is_of_other_toolkit(c, entry->path, cu_diagnosis_active(c)))
            report_other(c, entry, cu_diagnosis_active(c));
        else
            continue;
        return true;
    }
    return false;
}

static CuVersion release_of_extension(CuDiagnosis *c, const char *path) {
    const CuBinary *binary = cu_diagnosis_binary(c, path);
    g_autoptr(CuGpuCode) code = binary ? cu_gpu_code_read(binary, NULL) : NULL;
    for (guint i = 0; code && !code->release.count && i < binary->needed->len; i++)
        if (g_str_has_prefix(binary->needed->pdata[i], "libcudart.so."))
            return cu_version_cut(cu_soname_releases(binary->needed->pdata[i]).first, 1);
    return code ? code->release : (CuVersion){0};
}

/* setuptools builds again only what is older than its source, so a switch leaves these as they were. */
static void check_extensions(CuDiagnosis *c) {
    g_autoptr(GPtrArray) built = cu_folder_glob(c->folder, "build/{lib.*,lib.*/*,temp.*,temp.*/*}/*.{so,o}");
    const CuToolkit *active = built->len ? cu_diagnosis_active(c) : NULL;
    for (guint i = 0; active && i < MIN(built->len, MOST_EXTENSIONS); i++) {
        const CuVersion release = release_of_extension(c, built->pdata[i]);
        if (!cu_releases_differ(release, active->version))
            continue;
        CuFinding *finding = cu_report(
            c, STALE_BUILD,
            "build/ holds code built with %s, which setuptools will reuse although this shell has %s.",
            cu_diagnosis_release_text(c, release), cu_diagnosis_release_text(c, active->version));
        cu_evidence(finding, "%s was built with CUDA %s", (char *)built->pdata[i], CU_V(release));
        const char *folder = cu_diagnosis_quote(c, c->folder);
        cu_fix_say(finding, "Delete what was built, then build again:\nrm -rf %s/build %s/*.egg-info", folder,
                   folder);
        return;
    }
}

void cu_check_build(CuDiagnosis *c) {
    if (!check_records(c))
        check_extensions(c);
}

static void explain_newer_object(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    const CuVersion built = release_of_extension(c, cu_diagnosis_locate(c, symptom, symptom->file));
    const char *object = symptom->file[0] ? symptom->file : "An object";
    CuFinding *finding =
        cu_report(c, STALE_BUILD, "%s was compiled with another release than the %s that links it.", object,
                  cu_diagnosis_release_text(c, nvcc.release));
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    cu_evidence(finding, "nvlink: %s", symptom->message);
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    cu_fix_say(finding,
               "Delete the objects and build them all with one toolkit, or link with the newer one.");
    const char *stated = strstr(symptom->message, "toolkit (");
    const guint number = stated ? (guint)g_ascii_strtoull(stated + strlen("toolkit ("), NULL, 10) : 0;
    const CuVersion needed = number ? (CuVersion){{number / 10, number % 10}, 2} : built;
    const CuReleaseRange range = {needed, {{needed.part[0], 99}, 2}};
    const CuToolkit *toolkit =
        finding->unconfirmed ? NULL : cu_provider_choose(c, NULL, needed, cu_probe_release, &range).toolkit;
    if (toolkit)
        cu_fix_select(c, finding, toolkit, nvcc.follows_selection);
}

static bool was_missed(CuDiagnosis *c, const char *path) {
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_NO_PATH])
        if (cu_path_is_inside(symptom->name, path))
            return true;
    return cu_log_first(c->log, CU_SYMPTOM_NO_TOOLKIT) || cu_log_first(c->log, CU_SYMPTOM_NO_HEADER) ||
           cu_log_first(c->log, CU_SYMPTOM_NO_LIBRARY);
}

void cu_explain_stale_build(CuDiagnosis *c) {
    if (cu_log_first(c->log, CU_SYMPTOM_NEWER_OBJECT))
        explain_newer_object(c, cu_log_first(c->log, CU_SYMPTOM_NEWER_OBJECT));
    const CuSymptom *named = cu_log_last(c->log, CU_CLUE_FOLDER);
    const bool by_build_tool =
        cu_log_first(c->log, CU_CLUE_MAKE) || cu_log_first(c->log, CU_SYMPTOM_NO_TOOLKIT);
    if (!cu_log_first(c->log, CU_SYMPTOM_NO_PATH) && !(by_build_tool && was_missed(c, "")))
        return;
    g_autoptr(GArray) remembered =
        cu_build_remembered(c, cu_build_cache(c) ? cu_diagnosis_parent(c, cu_build_cache(c))
                               : named           ? named->name
                                                 : c->folder);
    for (guint i = 0; i < remembered->len; i++) {
        const CuRemembered *entry = &g_array_index(remembered, CuRemembered, i);
        if (!g_file_test(entry->path, G_FILE_TEST_EXISTS) && was_missed(c, entry->path)) {
            report_gone(c, entry);
            return;
        }
    }
}
