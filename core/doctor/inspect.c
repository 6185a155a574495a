#include "core/doctor/inspect.h"

#include "core/doctor/rules/rules.h"
#include "core/toolkit/component_probe.h"
#include "core/toolkit/releases.h"

bool cu_loaded_is_cuda(const CuLoaded *loaded) {
    return loaded->requester && cu_is_nvidia_library(cu_path_name(loaded->name));
}

CuVersion cu_loaded_version(const CuLoaded *loaded) {
    return loaded->path && cu_loaded_is_cuda(loaded) ? cu_library_version(loaded->path) : (CuVersion){0};
}

static CuVersion release_of_runtime(const CuBinary *binary) {
    CU_EACH (const char *, soname, binary->needed) {
        const CuReleaseRange range =
            cu_is_cuda_library(soname) ? cu_soname_releases(soname) : (CuReleaseRange){0};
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
        {cu_ptx_release(inspection->code->ptx), "its PTX version, which the next release may share"},
        {release_of_runtime(inspection->binary), "the libraries that it needs"},
    };
    for (size_t i = 0; !inspection->release.count && i < G_N_ELEMENTS(sources); i++) {
        inspection->release = sources[i].release;
        inspection->release_source = sources[i].release.count ? sources[i].source : NULL;
    }
}

static void find_link_flags(CuDiagnosis *c, CuInspection *inspection) {
    g_autoptr(GArray) imports = cu_binary_imports(inspection->binary);
    for (guint i = 0; i < imports->len; i++) {
        const char *name = g_array_index(imports, CuImport, i).name;
        const CuFamily *family = cu_family_of_name(name);
        const char *flag = family ? cu_diagnosis_text(c, "-l%s", family->library) : NULL;
        if (flag && !cu_strings_contain(inspection->link_flags, flag) && cu_is_cuda_symbol(c, name))
            g_ptr_array_add(inspection->link_flags, g_strdup(flag));
    }
    cu_strings_sort(inspection->link_flags);
}

CuInspection *cu_inspect(const CuContext *context, const char *path, GError **error) {
    g_autoptr(CuDiagnosis) c = cu_diagnosis_new(context, NULL, CU_SEVERITY_ERROR);
    g_autoptr(CuInspection) inspection = g_new0(CuInspection, 1);
    inspection->link_flags = cu_strings_new();
    inspection->findings = g_ptr_array_ref(c->findings);
    const char *whole = path[0] == '/' ? path : cu_diagnosis_keep(c, cu_path(context->cwd, path));
    if (!(inspection->trace = cu_loader_trace(context, whole, error)))
        return NULL;
    inspection->binary = ((const CuLoaded *)inspection->trace->pdata[0])->binary;
    if (!(inspection->code = cu_gpu_code_read(inspection->binary, error)))
        return NULL;
    find_release(inspection);
    if (!cu_binary_is_loadable(inspection->binary))
        find_link_flags(c, inspection);
    else if (inspection->binary->native)
        cu_check_trace(c, inspection->trace);
    if (!inspection->release.count || !cu_report_old_driver(c, inspection->release, cu_path_name(path)))
        cu_report_gpu_code(c, whole, inspection->code);
    return g_steal_pointer(&inspection);
}

void cu_inspection_free(CuInspection *inspection) {
    g_clear_pointer(&inspection->trace, g_ptr_array_unref);
    g_clear_pointer(&inspection->code, cu_gpu_code_free);
    g_ptr_array_unref(inspection->link_flags);
    g_ptr_array_unref(inspection->findings);
    g_free(inspection);
}

json_t *cu_inspection_json(const CuInspection *inspection) {
    json_t *libraries = json_array();
    CU_EACH (const CuLoaded *, loaded, inspection->trace)
        if (loaded->requester)
            json_array_append_new(libraries,
                                  json_pack("{so so so so so sb}", "name", cu_json_text(loaded->name), "path",
                                            cu_json_text(loaded->path), "rule", cu_json_text(loaded->rule),
                                            "needed_by", cu_json_text(loaded->requester->path), "version",
                                            cu_json_version(cu_loaded_version(loaded)), "cuda",
                                            cu_loaded_is_cuda(loaded)));
    g_autoptr(GPtrArray) images = cu_gpu_code_names(inspection->code);
    return json_pack(
        "{so ss so so so so so so so}", "file", cu_json_text(inspection->binary->path), "kind",
        cu_binary_kind_name(inspection->binary->kind), "release", cu_json_version(inspection->release),
        "release_source", cu_json_text(inspection->release_source), "libraries", libraries, "link_flags",
        cu_json_strings(inspection->link_flags), "architectures", cu_json_strings(images), "ptx",
        cu_json_version(inspection->code->ptx), "findings", cu_findings_json(inspection->findings));
}
