/* How Python's GPU frameworks find a toolkit. */
#include "core/base/files.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/facts/releases.h"
#include "core/facts/variables.h"
#include "core/resolve/binding_record.h"
#include "core/resolve/tool_search.h"
#include "core/toolkit/python.h"

#include <string.h>

#define DEFAULT_ROOT "/usr/local/cuda"
/* cuda-pathfinder knows the sonames from CUDA 12 on, which end with the major alone. */
#define PATHFINDER_NVRTC "libnvrtc.so.[1-9][0-9]"

/* The last of the wheels' files that match PATTERN, in the first environment that has any. */
static bool take_wheel(const CuToolSearch *search, const char *pattern) {
    CU_EACH (const CuSite *, site, search->sites) {
        g_autoptr(GPtrArray) found = cu_folder_glob(site->path, pattern);
        if (found->len)
            return cu_tool_take(search, found->pdata[found->len - 1], CU_BY_WHEELS, NULL);
    }
    return false;
}

/* A binding sets the variables as Python starts, unless `cuenv exec` has named a toolkit. It counts in the
   environment that has PACKAGE, or else in the first. */
static bool take_binding(const CuToolSearch *search, const char *package) {
    if (!search->sites->len || cu_context_get(search->context, CU_EXEC_VARIABLE))
        return false;
    const CuSite *site = cu_python_find(search->sites, package) ?: search->sites->pdata[0];
    g_autoptr(CuBinding) binding = cu_binding_load(site->path, NULL);
    return binding && !binding->is_gone && cu_tool_take(search, binding->toolkit, CU_BY_BINDING, NULL);
}

static bool take_file_under(const CuToolSearch *search, const char *variable, const char *pattern) {
    const char *folder = cu_context_get(search->context, variable);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) found = cu_folder_search(search->context, folder, pattern);
    return found->len && cu_tool_take(search, found->pdata[0], CU_BY_VARIABLE, variable);
}

/* cuda-pathfinder asks the loader for the newest soname first, whichever release its caller was built for. */
static bool take_newest_loadable_nvrtc(const CuToolSearch *search) {
    g_autoptr(GPtrArray) sonames = cu_component_sonames(CU_NVRTC);
    CU_EACH (const char *, soname, sonames) {
        if (!cu_text_matches(soname, (const char *const[]){PATHFINDER_NVRTC, NULL}))
            continue;
        g_auto(CuHit) hit = cu_search_loader(search->context, soname);
        if (hit.path)
            return cu_tool_take(search, hit.path, hit.found_by.by, hit.found_by.name);
    }
    return false;
}

/* The NVRTC that cuda-pathfinder loads. It reads CUDA_HOME only if CUDA_PATH is not set. */
static bool search_as_pathfinder(const CuToolSearch *search, const char *package) {
    static const char library[] = "{lib64,lib}/" PATHFINDER_NVRTC;
    const char *root_variable = cu_context_get(search->context, "CUDA_PATH") ? "CUDA_PATH" : "CUDA_HOME";
    return take_wheel(search, "nvidia/cu[1-9]*/lib/" PATHFINDER_NVRTC) ||
           take_wheel(search, "nvidia/cuda_nvrtc/lib/" PATHFINDER_NVRTC) ||
           take_file_under(search, "CONDA_PREFIX", library) || take_binding(search, package) ||
           take_newest_loadable_nvrtc(search) || take_file_under(search, root_variable, library);
}

/* Unknown if no environment here has CuPy. */
static CuVersion installed_cupy(const CuToolSearch *search) {
    const CuSite *site = cu_python_find(search->sites, "cupy");
    if (!site)
        return (CuVersion){0};
    g_autoptr(GPtrArray) records = cu_folder_glob(site->path, "cupy*-*.dist-info");
    if (!records->len)
        return (CuVersion){0};
    return cu_version_scan(strchr(cu_path_name(records->pdata[0]), '-') + 1, NULL);
}

bool cu_search_as_cupy(const CuToolSearch *search) {
    const CuVersion first_with_pathfinder = {{14}, 1};
    const CuVersion version = installed_cupy(search);
    if (!version.count || cu_version_compare(version, first_with_pathfinder) >= 0)
        return search_as_pathfinder(search, "cupy");
    return take_binding(search, "cupy") || cu_tool_take_variable(search, "CUDA_PATH") ||
           cu_tool_take_program(search, "nvcc") || cu_tool_take_default(search, DEFAULT_ROOT);
}

bool cu_search_as_numba(const CuToolSearch *search) {
    return search_as_pathfinder(search, "numba");
}

bool cu_search_as_pytorch(const CuToolSearch *search) {
    return take_binding(search, "torch") || cu_tool_take_variable(search, "CUDA_HOME") ||
           cu_tool_take_variable(search, "CUDA_PATH") || cu_tool_take_program(search, "nvcc") ||
           cu_tool_take_default(search, DEFAULT_ROOT);
}

bool cu_search_as_jax(const CuToolSearch *search) {
    return cu_tool_take_variable(search, "CUDA_ROOT") || take_wheel(search, "nvidia/cu[1-9]*/bin/ptxas") ||
           take_wheel(search, "nvidia/cuda_nvcc/bin/ptxas") || take_binding(search, "jax") ||
           cu_tool_take_program(search, "ptxas") || cu_tool_take_default(search, DEFAULT_ROOT) ||
           cu_tool_take_default(search, "/opt/cuda");
}

bool cu_search_as_wheels(const CuToolSearch *search) {
    return take_wheel(search, "nvidia/*/lib/libcudart.so.*");
}
