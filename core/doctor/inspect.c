#include "core/doctor/inspect.h"

#include "core/doctor/engine.h"
#include "core/doctor/rules/rules.h"
#include "core/facts/releases.h"
#include "core/python/packages.h"
#include "core/toolkit/component_probe.h"

bool cu_loaded_is_cuda(const CuLoaded *loaded) {
    return loaded->requester && cu_is_nvidia_library(cu_path_name(loaded->name));
}

CuVersion cu_loaded_version(const CuLoaded *loaded) {
    return loaded->path && cu_loaded_is_cuda(loaded) ? cu_library_version(loaded->path) : (CuVersion){0};
}

static CuVersion release_of_runtime(const CuBinary *binary) {
    CU_EACH (const char *, soname, binary->needed) {
        const CuSeriesRange range =
            cu_is_cuda_library(soname) ? cu_series_of_soname(soname) : (CuSeriesRange){0};
        if (range.first.count &&
            (range.first.part[0] == range.last.part[0] || g_str_has_prefix(soname, "libcudart")))
            return cu_version_compare(range.first, range.last) == 0 ? range.first
                                                                    : cu_version_cut(range.first, 1);
    }
    return (CuVersion){0};
}

static void find_release(CuInspection *inspection) {
    const char *path = inspection->binary->path;
    const CuComponentId id = cu_component_of_library(cu_path_name(path));
    const CuVersion unknown = {0};
    const struct {
        CuVersion release;
        const char *source;
    } sources[] = {
        {id == CU_COMPONENT_COUNT ? unknown : cu_series_of_component(id, cu_library_version(path), unknown),
         "its file name"},
        {inspection->code->release, "its machine code"},
        {cu_series_of_ptx(inspection->code->ptx), "its PTX version, which the next release may share"},
        {release_of_runtime(inspection->binary), "the libraries that it needs"},
    };
    for (size_t i = 0; !inspection->release.count && i < G_N_ELEMENTS(sources); i++) {
        inspection->release = sources[i].release;
        inspection->release_source = sources[i].release.count ? sources[i].source : NULL;
    }
}

static void find_link_flags(CuDiagnosis *diagnosis, CuInspection *inspection) {
    g_autoptr(GArray) imports = cu_binary_imports(inspection->binary);
    for (guint i = 0; i < imports->len; i++) {
        const char *name = g_array_index(imports, CuImport, i).name;
        const CuFamily *family = cu_family_of_name(name);
        const char *flag = family ? cu_format(diagnosis, "-l%s", family->library) : NULL;
        if (flag && !cu_strings_contain(inspection->link_flags, flag) && cu_is_cuda_symbol(diagnosis, name))
            g_ptr_array_add(inspection->link_flags, g_strdup(flag));
    }
    cu_strings_sort(inspection->link_flags);
}

/* A run path that starts with $ORIGIN moves with the file, so only a whole path ties it to a person. */
static CuFinding *judge_run_path(CuDiagnosis *diagnosis, const CuBinary *binary) {
    g_auto(GStrv) folders = g_strsplit(binary->runpath ?: binary->rpath ?: "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        if (!g_str_has_prefix(*folder, "/home/") && !cu_path_is_inside(*folder, diagnosis->context->home))
            continue;
        CuFinding *finding = cu_finding_new(
            CU_CODE_RUN_PATH_IN_HOME, CU_SEVERITY_INFO,
            "%s looks for libraries in a home folder, which other users and machines may lack.",
            cu_path_name(binary->path));
        cu_evidence(finding, "its run path has %s", *folder);
        cu_finding_advise(
            finding,
            "To hand it on, build it without that run path, or against a toolkit in a shared folder.");
        return finding;
    }
    return NULL;
}

static void judge(CuDiagnosis *diagnosis, CuInspection *inspection) {
    GPtrArray *findings = inspection->findings;
    const CuBinary *binary = inspection->binary;
    if (cu_binary_is_loadable(binary) && binary->native) {
        g_ptr_array_extend_and_steal(findings, cu_judge_trace(diagnosis, inspection->trace));
        if (!findings->len)
            cu_findings_append(findings,
                               cu_judge_loaded_releases(diagnosis, inspection->trace, inspection->release));
    }
    const char *name = cu_path_name(binary->path);
    CuFinding *too_old =
        inspection->release.count ? cu_judge_driver_age(diagnosis, inspection->release, name) : NULL;
    cu_findings_append(findings,
                       too_old ? too_old : cu_judge_gpu_code(diagnosis, binary->path, inspection->code));
    cu_findings_append(findings, judge_run_path(diagnosis, binary));
    cu_engine_order(findings);
}

/* A Python package's library is loaded after others, such as torch's, and finds those already there. */
static bool judge_in_package(CuDiagnosis *diagnosis, CuInspection *inspection, const char *path) {
    g_autoptr(CuPythonEnv) env = cu_python_env_of_file(diagnosis->context, path);
    CuFileInPackage file;
    if (!env || inspection->binary->kind != CU_BINARY_LIBRARY || !inspection->binary->native ||
        !cu_package_trace_file(diagnosis->context, env, cu_local_driver(diagnosis), path, &file))
        return false;
    inspection->file = *(const CuLoaded *)file.needs->pdata[0];
    inspection->file.requester = NULL;
    file.needs->pdata[0] = &inspection->file;
    g_ptr_array_unref(inspection->trace);
    g_ptr_array_unref(inspection->findings);
    inspection->trace = file.needs;
    inspection->process = file.process;
    inspection->findings = file.findings;
    inspection->binary = inspection->file.binary;
    return true;
}

CuInspection *cu_inspect(const CuContext *context, const char *path, GError **error) {
    g_autoptr(CuDiagnosis) diagnosis = cu_diagnosis_new(context, NULL);
    g_autoptr(CuInspection) inspection = g_new0(CuInspection, 1);
    inspection->link_flags = cu_strings_new();
    inspection->findings = cu_findings_new();
    const char *whole = path[0] == '/' ? path : cu_keep(diagnosis, cu_path(context->cwd, path));
    if (!(inspection->trace = cu_loader_trace(context, whole, error)))
        return NULL;
    inspection->binary = ((const CuLoaded *)inspection->trace->pdata[0])->binary;
    if (!(inspection->code = cu_gpu_code_read(inspection->binary, error)))
        return NULL;
    find_release(inspection);
    if (!cu_binary_is_loadable(inspection->binary))
        find_link_flags(diagnosis, inspection);
    if (!judge_in_package(diagnosis, inspection, whole))
        judge(diagnosis, inspection);
    return g_steal_pointer(&inspection);
}

void cu_inspection_free(CuInspection *inspection) {
    g_clear_pointer(&inspection->trace, g_ptr_array_unref);
    g_clear_pointer(&inspection->process, g_ptr_array_unref);
    g_clear_pointer(&inspection->code, cu_gpu_code_free);
    g_ptr_array_unref(inspection->link_flags);
    g_ptr_array_unref(inspection->findings);
    g_free(inspection);
}

json_t *cu_inspection_json(const CuInspection *inspection) {
    json_t *libraries = json_array();
    CU_EACH (const CuLoaded *, loaded, inspection->trace)
        if (loaded->requester)
            json_array_append_new(
                libraries,
                json_pack("{so so so so so sb}", "name", cu_json_text(loaded->name), "path",
                          cu_json_text(loaded->path), "rule",
                          cu_json_text(loaded->path ? cu_search_rule_text(loaded->found_by).text : NULL),
                          "needed_by", cu_json_text(loaded->requester->path), "version",
                          cu_json_version(cu_loaded_version(loaded)), "cuda", cu_loaded_is_cuda(loaded)));
    g_autoptr(GPtrArray) images = cu_gpu_code_names(inspection->code);
    return json_pack("{so ss so so so so so so}", "file", cu_json_text(inspection->binary->path), "kind",
                     cu_binary_kind_name(inspection->binary->kind), "release",
                     cu_json_version(inspection->release), "release_source",
                     cu_json_text(inspection->release_source), "libraries", libraries, "link_flags",
                     cu_json_strings(inspection->link_flags), "architectures", cu_json_strings(images), "ptx",
                     cu_json_version(inspection->code->ptx));
}
