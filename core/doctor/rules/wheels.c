/* NVIDIA's wheels: two that own one file, and libraries that take the place of theirs. */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"
#include "core/toolkit/python.h"

#include <string.h>

enum { RECORD_BYTES = 8 * 1024 * 1024 };

static const char *wheel_name(CuDiagnosis *c, const char *record) {
    const char *folder = cu_path_name(cu_diagnosis_parent(c, record));
    return cu_diagnosis_keep(c, g_strdelimit(g_strndup(folder, strcspn(folder, "-")), "_", '-'));
}

static void report_collision(CuDiagnosis *c, const char *site, const char *first, const char *second,
                             const char *file) {
    g_autoptr(GPtrArray) sites = cu_python_sites(c->context);
    const CuSite *torch = cu_python_find(sites, "torch");
    const char *suffix = cu_diagnosis_text(c, "-cu%u", torch ? cu_python_torch_cuda(torch).part[0] : 0);
    const char *keep = g_str_has_suffix(wheel_name(c, first), suffix) ? first : second;
    const char *version = strchr(cu_path_name(cu_diagnosis_parent(c, keep)), '-');
    CuFinding *finding =
        cu_report(c, WHEELS_COLLIDE,
                  "The wheels %s and %s own the same files, and the later install overwrote the other's.",
                  wheel_name(c, first), wheel_name(c, second));
    cu_evidence(finding, "both list %s/%s", site, file);
    cu_fix_say(
        finding,
        "Remove both, then install only the one that is needed:\npip uninstall -y %s %s && pip "
        "install --no-deps %s",
        cu_diagnosis_quote(c, wheel_name(c, first)), cu_diagnosis_quote(c, wheel_name(c, second)),
        cu_diagnosis_quote(c, cu_diagnosis_text(c, "%s==%s", wheel_name(c, keep),
                                                CU_V(cu_version_scan(version ? version + 1 : "", NULL)))));
}

/* Every wheel has the same empty __init__.py, and only an overwritten library does harm at run time. */
bool cu_report_colliding_wheels(CuDiagnosis *c, const char *site) {
    g_autoptr(GPtrArray) records = cu_folder_glob(site, "{nvidia_,cupy}*.dist-info/RECORD");
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CU_EACH (char *, record, records) {
        g_autofree char *text = cu_file_read_text(record, RECORD_BYTES, NULL);
        for (const char *line = text; line && *line; line += strcspn(line, "\n"), line += *line != '\0') {
            g_autofree char *file = g_strndup(line, strcspn(line, ",\n"));
            if (!strstr(file, ".so") && !g_str_has_suffix(file, "/ptxas") &&
                !g_str_has_suffix(file, "/cuda_runtime_api.h"))
                continue;
            const char *other = g_hash_table_lookup(owners, file);
            if (other && other != record) {
                report_collision(c, site, other, record, file);
                return true;
            }
            g_hash_table_insert(owners, g_steal_pointer(&file), record);
        }
    }
    return false;
}

static bool report_shadowed(CuDiagnosis *c, const char *own) {
    const char *name = cu_path_name(own);
    g_auto(CuHit) hit = cu_search_variable(c->context, "LD_LIBRARY_PATH", name);
    if (!hit.path || cu_is_same_file(hit.path, own))
        return false;
    const CuVersion theirs = cu_diagnosis_release(c, hit.path);
    const CuVersion wheels = cu_diagnosis_release(c, own);
    if (!g_str_has_prefix(name, "libcudnn") && theirs.count >= 2 && wheels.count >= 2 &&
        !cu_releases_differ(theirs, wheels))
        return false;
    CuFinding *finding =
        cu_report(c, LIBRARY_SHADOWED,
                  "LD_LIBRARY_PATH puts another %s before the one that Python's wheels came with.", name);
    cu_evidence(finding, "the loader takes %s", cu_diagnosis_describe(c, hit.path));
    cu_evidence(finding, "the wheel's own: %s", cu_diagnosis_describe(c, own));
    cu_evidence_origin(c, finding, "LD_LIBRARY_PATH", NULL);
    cu_fix_say(finding, "Take that folder off the variable:\n%s",
               cu_variable_without(c, "LD_LIBRARY_PATH", cu_diagnosis_parent(c, hit.path)));
    return true;
}

static bool check_site(CuDiagnosis *c, const char *site, const char *pattern) {
    if (cu_report_colliding_wheels(c, site))
        return true;
    g_autoptr(GPtrArray) libraries = cu_folder_glob(site, pattern);
    CU_EACH (const char *, library, libraries)
        if (report_shadowed(c, library))
            return true;
    return false;
}

static bool check_sites(CuDiagnosis *c, const char *pattern) {
    g_autoptr(GPtrArray) named = cu_folder_glob(c->folder, CU_SITE_PATTERN);
    g_autoptr(GPtrArray) sites = cu_python_sites(c->context);
    const CuSite *site = cu_python_find(sites, "nvidia") ?: cu_python_find(sites, "cupy");
    const CuSymptom *clue = cu_log_last(c->log, CU_CLUE_SITE);
    const char *path = clue         ? cu_diagnosis_text(c, "%s-packages", clue->name)
                       : named->len ? named->pdata[0]
                       : site       ? site->path
                                    : NULL;
    return path && check_site(c, path, pattern);
}

void cu_check_wheels(CuDiagnosis *c) {
    check_sites(c, "nvidia/*/lib/lib*.so.*");
}

void cu_explain_cudnn(CuDiagnosis *c) {
    const CuSymptom *symptom = cu_log_first(c->log, CU_SYMPTOM_OTHER_CUDNN);
    if (!symptom || check_sites(c, "nvidia/cudnn/lib/lib*.so.*"))
        return;
    CuFinding *finding = cu_report(c, LIBRARY_SHADOWED,
                                   "Another cuDNN loads%s than the one that the framework was built with%s.",
                                   symptom->name[0] ? cu_diagnosis_text(c, " (%s)", symptom->name) : "",
                                   symptom->detail[0] ? cu_diagnosis_text(c, " (%s)", symptom->detail) : "");
    g_auto(CuHit) hit = cu_search_loader(
        c->context, cu_diagnosis_text(c, "libcudnn.so.%u", cu_version_scan(symptom->name, NULL).part[0]));
    finding->unconfirmed = !hit.path || cu_diagnosis_is_foreign(c, symptom);
    if (!finding->unconfirmed)
        cu_evidence(finding, "the loader takes %s, through %s", cu_diagnosis_describe(c, hit.path), hit.rule);
    cu_fix_say(
        finding,
        "Take the other cuDNN off LD_LIBRARY_PATH, or install the version that the framework asks for.");
}
