/* How the shell, CMake, Meson, clang and the loader find a toolkit. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/facts/releases.h"
#include "core/resolve/cmake_cache.h"
#include "core/resolve/tool_search.h"

#include <string.h>

bool cu_search_as_shell(const CuToolSearch *search) {
    return cu_tool_take_program(search, "nvcc");
}

/* The program in a variable such as CXX, which may hold flags too. NULL if the variable is not set. */
static char *program_in_variable(const CuContext *context, const char *variable) {
    const char *value = cu_context_get(context, variable);
    if (!value || cu_is_file(value))
        return g_strdup(value);
    g_autofree char *name = g_strndup(value, strcspn(value, " "));
    char *on_path = strchr(name, '/') ? NULL : cu_context_find_program(context, name);
    return on_path ? on_path : g_steal_pointer(&name);
}

static bool take_cmake_cache(const CuToolSearch *search) {
    static const char *const keys[] = {"CMAKE_CUDA_COMPILER", "CUDAToolkit_NVCC_EXECUTABLE",
                                       "CUDAToolkit_BIN_DIR", "CUDA_TOOLKIT_ROOT_DIR"};
    g_autofree char *path = cu_cmake_cache_find(search->context->cwd);
    if (!path)
        return false;
    g_autoptr(GHashTable) cache = cu_cmake_cache_load(path);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *value = g_hash_table_lookup(cache, keys[i]);
        if (value && *value == '/')
            return cu_tool_take(search, value, CU_BY_CMAKE_CACHE, keys[i]);
    }
    return false;
}

static bool take_named_compiler(const CuToolSearch *search) {
    g_autofree char *named = program_in_variable(search->context, "CUDACXX");
    return cu_tool_take(search, named, CU_BY_VARIABLE, "CUDACXX");
}

static bool take_nvcc_beside_compiler(const CuToolSearch *search) {
    g_autofree char *compiler = program_in_variable(search->context, "CXX");
    if (!compiler)
        compiler = cu_context_find_program(search->context, "c++");
    if (!compiler)
        return false;
    g_autofree char *folder = g_path_get_dirname(compiler);
    g_autofree char *nvcc = cu_path(folder, "nvcc");
    return cu_is_program(nvcc) && cu_tool_take(search, nvcc, CU_BY_BESIDE_COMPILER, NULL);
}

static bool take_nvcc_under(const CuToolSearch *search, const char *variable, const char *relative) {
    g_auto(CuHit) hit = cu_search_variable(search->context, variable, relative);
    return cu_tool_take(search, hit.path, CU_BY_VARIABLE, variable);
}

bool cu_search_as_cmake(const CuToolSearch *search) {
    return take_cmake_cache(search) || take_named_compiler(search) || take_nvcc_beside_compiler(search) ||
           take_nvcc_under(search, "CMAKE_PREFIX_PATH", "bin/nvcc") ||
           take_nvcc_under(search, "CMAKE_PROGRAM_PATH", "nvcc") || cu_tool_take_program(search, "nvcc") ||
           cu_tool_take_default(search, "/usr/local/bin/nvcc") ||
           cu_tool_take_default(search, "/usr/bin/nvcc") || take_nvcc_under(search, "CUDA_PATH", "bin/nvcc");
}

bool cu_search_as_meson(const CuToolSearch *search) {
    return cu_tool_take_program(search, "nvcc") || cu_tool_take_variable(search, "CUDA_PATH") ||
           cu_tool_take_variable(search, "CUDA_HOME") || cu_tool_take_variable(search, "CUDA_ROOT") ||
           cu_tool_take_default(search, "/usr/local/cuda");
}

/* clang passes over a tree that lacks one of these folders, and reads the version from cuda.h. */
static bool take_clang_tree(const CuToolSearch *search, const char *root, CuFoundBy by, const char *name) {
    const bool has_libraries = cu_folder_has(root, "lib64") || cu_folder_has(root, "lib");
    if (!has_libraries || !cu_folder_has(root, "bin") || !cu_folder_has(root, "include") ||
        !cu_folder_has(root, "nvvm/libdevice"))
        return false;
    g_autofree char *header = cu_path(root, "include/cuda.h");
    return cu_tool_take(search, cu_is_file(header) ? header : root, by, name);
}

static bool take_tree_of_ptxas(const CuToolSearch *search) {
    g_autofree char *ptxas = cu_context_find_program(search->context, "ptxas");
    g_autofree char *real = ptxas ? cu_path_real(ptxas) : NULL;
    if (!real || !g_str_has_suffix(real, "/bin/ptxas"))
        return false;
    g_autofree char *root = g_canonicalize_filename("../..", real);
    return take_clang_tree(search, root, CU_BY_PATH, "ptxas");
}

static bool take_default_tree(const CuToolSearch *search, const char *usual) {
    g_autofree char *root = cu_context_system_path(search->context, usual);
    return take_clang_tree(search, root, CU_BY_DEFAULT, usual);
}

bool cu_search_as_clang(const CuToolSearch *search) {
    return take_tree_of_ptxas(search) || take_default_tree(search, "/usr/local/cuda") ||
           take_default_tree(search, "/usr/lib/cuda");
}

static bool take_runtime(const CuToolSearch *search, const char *soname) {
    g_autoptr(CuInvocation) command = cu_invocation_new("cc", search->context->cwd);
    g_auto(CuResolved) runtime = cu_resolve_soname(search->inventory, command, soname);
    return cu_tool_take(search, runtime.path, runtime.rule.by, runtime.rule.name);
}

/* For a program linked here against the active toolkit's runtime, or else against the newest that loads. */
bool cu_search_as_loader(const CuToolSearch *search) {
    const CuToolkit *active = cu_inventory_active(search->inventory);
    if (active && active->parts[CU_CUDART].soname)
        return take_runtime(search, active->parts[CU_CUDART].soname);
    g_autoptr(GPtrArray) sonames = cu_component_sonames(CU_CUDART);
    CU_EACH (const char *, soname, sonames)
        if (take_runtime(search, soname))
            return true;
    return false;
}
