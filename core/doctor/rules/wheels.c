/* NVIDIA's wheels: two that own one file, and libraries that take the place of theirs. */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"
#include "core/toolkit/python.h"

#include <string.h>

enum { RECORD_BYTES = 8 * 1024 * 1024 };

CuVersion cu_local_torch_release(CuDiagnosis *diagnosis) {
    g_autoptr(GPtrArray) sites = cu_python_sites(diagnosis->context);
    const CuSite *site = diagnosis->elsewhere ? NULL : cu_python_find(sites, "torch");
    return site ? cu_python_torch_cuda(site) : (CuVersion){0};
}

static const char *wheel_name(CuDiagnosis *diagnosis, const char *record) {
    const char *folder = cu_path_name(cu_parent(diagnosis, record));
    return cu_keep(diagnosis, g_strdelimit(g_strndup(folder, strcspn(folder, "-")), "_", '-'));
}

static CuFinding *report_collision(CuDiagnosis *diagnosis, const char *site, const char *first,
                                   const char *second, const char *file) {
    const char *suffix = cu_format(diagnosis, "-cu%u", cu_local_torch_release(diagnosis).part[0]);
    const char *keep = g_str_has_suffix(wheel_name(diagnosis, first), suffix) ? first : second;
    const char *version = strchr(cu_path_name(cu_parent(diagnosis, keep)), '-');
    CuFinding *finding =
        cu_problem(CU_CODE_WHEELS_COLLIDE,
                   "The wheels %s and %s own the same files, and the later install overwrote the other's.",
                   wheel_name(diagnosis, first), wheel_name(diagnosis, second));
    cu_evidence(finding, "both list %s/%s", site, file);
    const char *pinned = cu_format(diagnosis, "%s==%s", wheel_name(diagnosis, keep),
                                   CU_DOTTED(cu_version_scan(version ? version + 1 : "", NULL)));
    cu_fix_package(finding, "Remove both",
                   (const char *[]){"pip", "uninstall", "-y", wheel_name(diagnosis, first),
                                    wheel_name(diagnosis, second), NULL});
    cu_fix_package(finding, "Install only the one that is needed",
                   (const char *[]){"pip", "install", "--no-deps", pinned, NULL});
    return finding;
}

/* Every wheel has the same empty __init__.py, and only an overwritten library does harm at run time. */
CuFinding *cu_judge_wheel_records(CuDiagnosis *diagnosis, const char *site) {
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
            if (other && other != record)
                return report_collision(diagnosis, site, other, record, file);
            g_hash_table_insert(owners, g_steal_pointer(&file), record);
        }
    }
    return NULL;
}

static CuFinding *report_shadowed(CuDiagnosis *diagnosis, const char *own) {
    const char *name = cu_path_name(own);
    g_auto(CuHit) hit = cu_search_library_path(diagnosis->context, name);
    if (!hit.path || cu_is_same_file(hit.path, own))
        return NULL;
    const CuVersion theirs = cu_release_of(diagnosis, hit.path);
    const CuVersion wheels = cu_release_of(diagnosis, own);
    if (!g_str_has_prefix(name, "libcudnn") && theirs.count >= 2 && wheels.count >= 2 &&
        !cu_releases_differ(theirs, wheels))
        return NULL;
    CuFinding *finding =
        cu_problem(CU_CODE_LIBRARY_SHADOWED,
                   "LD_LIBRARY_PATH puts another %s before the one that Python's wheels came with.", name);
    cu_evidence(finding, "the loader takes %s", cu_described(diagnosis, hit.path));
    cu_evidence(finding, "the wheel's own: %s", cu_described(diagnosis, own));
    cu_evidence_of_setting(diagnosis, finding, "LD_LIBRARY_PATH", NULL);
    cu_fix_drop_folder(diagnosis, finding, "LD_LIBRARY_PATH", cu_parent(diagnosis, hit.path));
    return finding;
}

static CuFinding *check_site(CuDiagnosis *diagnosis, const char *site, const char *pattern) {
    CuFinding *finding = cu_judge_wheel_records(diagnosis, site);
    g_autoptr(GPtrArray) libraries = cu_folder_glob(site, pattern);
    for (guint i = 0; !finding && i < libraries->len; i++)
        finding = report_shadowed(diagnosis, libraries->pdata[i]);
    return finding;
}

static CuFinding *check_sites(CuDiagnosis *diagnosis, const char *pattern) {
    g_autoptr(GPtrArray) named = cu_folder_glob(diagnosis->folder, CU_SITE_PATTERN);
    g_autoptr(GPtrArray) sites = cu_python_sites(diagnosis->context);
    const CuSite *site = cu_python_find(sites, "nvidia") ?: cu_python_find(sites, "cupy");
    const CuSymptom *clue = cu_log_last(diagnosis->log, CU_CLUE_SITE);
    if (clue)
        return check_site(diagnosis, cu_format(diagnosis, "%s-packages", clue->name), pattern);
    if (named->len)
        return check_site(diagnosis, named->pdata[0], pattern);
    return site ? check_site(diagnosis, site->path, pattern) : NULL;
}

CuFinding *cu_check_wheels(CuDiagnosis *diagnosis) {
    return check_sites(diagnosis, "nvidia/*/lib/lib*.so.*");
}

CuFinding *cu_explain_other_cudnn(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    CuFinding *finding = diagnosis->elsewhere ? NULL : check_sites(diagnosis, "nvidia/cudnn/lib/lib*.so.*");
    if (finding)
        return finding;
    finding = cu_problem(CU_CODE_LIBRARY_SHADOWED,
                         "Another cuDNN loads%s than the one that the framework was built with%s.",
                         symptom->name[0] ? cu_format(diagnosis, " (%s)", symptom->name) : "",
                         symptom->detail[0] ? cu_format(diagnosis, " (%s)", symptom->detail) : "");
    g_auto(CuHit) hit =
        cu_search_loader(diagnosis->context, cu_format(diagnosis, "libcudnn.so.%u",
                                                       cu_version_scan(symptom->name, NULL).part[0]));
    finding->unconfirmed = !hit.path;
    if (!finding->unconfirmed)
        cu_evidence(finding, "the loader takes %s, through %s", cu_described(diagnosis, hit.path),
                    cu_search_rule_text(hit.found_by).text);
    cu_finding_advise(
        finding,
        "Take the other cuDNN off LD_LIBRARY_PATH, or install the version that the framework asks for.");
    return finding;
}
