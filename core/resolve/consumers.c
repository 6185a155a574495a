#include "core/resolve/consumers.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/link/search.h"
#include "core/resolve/cmake_cache.h"
#include "core/toolkit/python.h"

#include <string.h>

typedef struct {
    CuInventory *inventory;
    const CuContext *context;
    const GPtrArray *sites;
    CuConsumer *consumer;
} Search;

/* Each rule below gives whether it decided, so that a tool's order reads as one chain of ||. */
G_GNUC_PRINTF(3, 4) static bool take(const Search *search, const char *path, const char *format, ...) {
    if (!path)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rule = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    CuConsumer *consumer = search->consumer;
    consumer->path = g_strdup(path);
    consumer->toolkit = cu_inventory_owner(search->inventory, path);
    const char *fault =
        g_file_test(path, G_FILE_TEST_EXISTS) ? ", which is in no toolkit" : ", which does not exist";
    consumer->reason = g_strconcat(rule, consumer->toolkit ? "" : fault, NULL);
    return true;
}

static bool take_variable(const Search *search, const char *name) {
    return take(search, cu_context_get(search->context, name), "%s", name);
}

static bool take_program(const Search *search, const char *name) {
    g_autofree char *path = cu_context_find_program(search->context, name);
    return take(search, path, "the first %s on PATH", name);
}

static bool take_default(const Search *search, const char *usual) {
    g_autofree char *path = cu_context_system_path(search->context, usual);
    return g_file_test(path, G_FILE_TEST_EXISTS) && take(search, path, "the default, %s", usual);
}

static bool take_nvcc_in(const Search *search, const char *folder, const char *relative, const char *rule) {
    g_autofree char *path = folder ? cu_path(folder, relative, "nvcc") : NULL;
    return path && cu_is_program(path) && take(search, path, "%s", rule);
}

static bool take_nvcc_under(const Search *search, const char *variable, const char *relative) {
    g_autoptr(GPtrArray) folders = cu_context_folders(search->context, variable);
    CU_EACH (const char *, folder, folders)
        if (take_nvcc_in(search, folder, relative, variable))
            return true;
    return false;
}

/* The last of the wheels' files that match PATTERN, in the first environment that has any. */
static bool take_wheel(const Search *search, const char *pattern) {
    CU_EACH (const CuSite *, site, search->sites) {
        g_autoptr(GPtrArray) found = cu_folder_glob(site->path, pattern);
        if (found->len)
            return take(search, found->pdata[found->len - 1], "the wheels of %s", site->why);
    }
    return false;
}

static bool fix(const Search *search, bool taken) {
    return search->consumer->fixed = taken;
}

static bool find_for_shell(const Search *search) {
    return take_program(search, "nvcc");
}

/* The program in a variable such as CXX, which may hold flags too, or else the program USUAL. */
static char *find_compiler(const CuContext *context, const char *variable, const char *usual) {
    const char *value = cu_context_get(context, variable);
    g_autofree char *name =
        value ? g_strndup(value, cu_is_file(value) ? strlen(value) : strcspn(value, " ")) : g_strdup(usual);
    char *found = name && !strchr(name, '/') ? cu_context_find_program(context, name) : NULL;
    return found || !value ? found : g_steal_pointer(&name);
}

static bool take_cmake_cache(const Search *search) {
    static const char *const keys[] = {"CMAKE_CUDA_COMPILER", "CUDAToolkit_NVCC_EXECUTABLE",
                                       "CUDAToolkit_BIN_DIR", "CUDA_TOOLKIT_ROOT_DIR"};
    g_autofree char *path = cu_cmake_cache_find(search->context->cwd);
    g_autoptr(GHashTable) cache = path ? cu_cmake_cache_load(path) : NULL;
    for (size_t i = 0; cache && i < G_N_ELEMENTS(keys); i++) {
        const char *value = g_hash_table_lookup(cache, keys[i]);
        if (value && *value == '/')
            return take(search, value, "%s in %s", keys[i],
                        path + strlen(search->context->cwd) + (search->context->cwd[1] != '\0'));
    }
    return false;
}

static bool find_for_cmake(const Search *search) {
    g_autofree char *named = find_compiler(search->context, "CUDACXX", NULL);
    g_autofree char *cxx = find_compiler(search->context, "CXX", "c++");
    g_autofree char *beside = cxx ? g_path_get_dirname(cxx) : NULL;
    return fix(search, take_cmake_cache(search)) || take(search, named, "CUDACXX") ||
           take_nvcc_in(search, beside, "",
                        "the nvcc beside the C++ compiler, assuming that C++ is enabled before CUDA") ||
           take_nvcc_under(search, "CMAKE_PREFIX_PATH", "bin") ||
           take_nvcc_under(search, "CMAKE_PROGRAM_PATH", "") || take_program(search, "nvcc") ||
           take_default(search, "/usr/local/bin/nvcc") || take_default(search, "/usr/bin/nvcc") ||
           take_nvcc_under(search, "CUDA_PATH", "bin");
}

static bool find_for_meson(const Search *search) {
    return take_program(search, "nvcc") || take_variable(search, "CUDA_PATH") ||
           take_variable(search, "CUDA_HOME") || take_variable(search, "CUDA_ROOT") ||
           take_default(search, "/usr/local/cuda");
}

static bool take_clang_root(const Search *search, const char *root, const char *rule) {
    const bool complete = root && cu_folder_has(root, "bin") && cu_folder_has(root, "include") &&
                          cu_folder_has(root, "nvvm/libdevice") &&
                          (cu_folder_has(root, "lib64") || cu_folder_has(root, "lib"));
    g_autofree char *header = complete ? cu_path(root, "include/cuda.h") : NULL;
    return complete && take(search, cu_is_file(header) ? header : root, "%s", rule);
}

static bool find_for_clang(const Search *search) {
    g_autofree char *ptxas = cu_context_find_program(search->context, "ptxas");
    g_autofree char *real = ptxas ? cu_path_real(ptxas) : NULL;
    g_autofree char *root =
        real && g_str_has_suffix(real, "/bin/ptxas") ? g_canonicalize_filename("../..", real) : NULL;
    g_autofree char *usual = cu_context_system_path(search->context, "/usr/local/cuda");
    g_autofree char *debian = cu_context_system_path(search->context, "/usr/lib/cuda");
    return take_clang_root(search, root, "the tree of the first ptxas on PATH") ||
           take_clang_root(search, usual,
                           ptxas ? "the default, /usr/local/cuda, as the ptxas on PATH is in no complete tree"
                                 : "the default, /usr/local/cuda") ||
           take_clang_root(search, debian, "the default, /usr/lib/cuda");
}

static bool find_for_pytorch(const Search *search) {
    return take_variable(search, "CUDA_HOME") || take_variable(search, "CUDA_PATH") ||
           take_program(search, "nvcc") || take_default(search, "/usr/local/cuda");
}

static bool find_for_wheels(const Search *search) {
    return fix(search, take_wheel(search, "nvidia/*/lib/libcudart.so.*"));
}

/* What the loader gives for libSTEM.so.N: the N of the active toolkit, or else the newest that it can find.
 */
static CuHit load_library(const Search *search, CuComponentId id) {
    static const char *const majors[] = {"13", "12", "11.2", "11.0"};
    const CuToolkit *active = cu_inventory_active(search->inventory);
    if (active && active->parts[id].soname)
        return cu_search_loader(search->context, active->parts[id].soname);
    CuHit hit = {0};
    for (size_t i = 0; !hit.path && i < G_N_ELEMENTS(majors); i++) {
        g_autofree char *soname = g_strconcat("lib", cu_component(id)->library, ".so.", majors[i], NULL);
        hit = cu_search_loader(search->context, soname);
    }
    return hit;
}

static bool take_library(const Search *search, CuComponentId id) {
    g_auto(CuHit) hit = load_library(search, id);
    return hit.path && take(search, hit.path, "%s through %s", cu_path_name(hit.path), hit.rule);
}

static bool take_conda_nvrtc(const Search *search) {
    const char *prefix = cu_context_get(search->context, "CONDA_PREFIX");
    g_autoptr(GPtrArray) found = prefix ? cu_folder_glob(prefix, "lib/libnvrtc.so.*") : NULL;
    return found && found->len && take(search, found->pdata[0], "the NVRTC of CONDA_PREFIX");
}

static CuVersion find_cupy(const Search *search) {
    const CuSite *site = cu_python_find(search->sites, "cupy");
    g_autoptr(GPtrArray) records = site ? cu_folder_glob(site->path, "cupy*-*.dist-info") : NULL;
    return cu_version_scan(records && records->len ? strchr(cu_path_name(records->pdata[0]), '-') + 1 : "",
                           NULL);
}

static bool find_for_cupy(const Search *search) {
    const CuVersion version = find_cupy(search);
    const char *named = cu_context_get(search->context, "CUDA_PATH");
    if (cu_version_compare(version, cu_version_parse("14.1")) < 0 &&
        take(search, named, "CUDA_PATH%s", version.count ? "" : ", up to CuPy 14.0; none is installed here"))
        return true;
    if (version.count && version.part[0] < 14)
        return take_program(search, "nvcc") || take_default(search, "/usr/local/cuda");
    return fix(search, take_wheel(search, "nvidia/*/lib/libnvrtc.so.*")) || take_conda_nvrtc(search) ||
           take_library(search, CU_NVRTC) || take_variable(search, "CUDA_PATH") ||
           take_variable(search, "CUDA_HOME") || take_default(search, "/usr/local/cuda");
}

static bool find_for_jax(const Search *search) {
    return take_variable(search, "CUDA_ROOT") || take_wheel(search, "nvidia/cu[1-9]*/bin/ptxas") ||
           take_wheel(search, "nvidia/cuda_nvcc/bin/ptxas") || take_program(search, "ptxas") ||
           take_default(search, "/usr/local/cuda") || take_default(search, "/opt/cuda");
}

static bool find_for_loader(const Search *search) {
    const CuToolkit *active = cu_inventory_active(search->inventory);
    const char *soname = active ? active->parts[CU_CUDART].soname : NULL;
    if (!soname)
        return take_library(search, CU_CUDART);
    g_auto(CuHit) listed = cu_search_variable(search->context, "LD_LIBRARY_PATH", soname);
    g_auto(CuHit) recorded = cu_search_variable(search->context, "LD_RUN_PATH", soname);
    return take(search, listed.path ? NULL : recorded.path,
                "the run path that LD_RUN_PATH gives programs built here; others do not have it") ||
           take_library(search, CU_CUDART);
}

static const struct {
    const char *name;
    const char *title;
    bool (*find)(const Search *);
    const char *order;
} tools[] = {
    {"shell", "shell", find_for_shell, "The first nvcc on PATH."},
    {"cmake", "CMake", find_for_cmake,
     "An existing CMakeCache.txt; CUDACXX; an nvcc beside the C++ compiler, assuming that C++ is enabled "
     "before CUDA; CMAKE_PREFIX_PATH; PATH; CUDA_PATH."},
    {"meson", "Meson", find_for_meson,
     "The first nvcc on PATH. Without one, dependency('cuda') takes CUDA_PATH; CUDA_HOME; CUDA_ROOT; "
     "/usr/local/cuda."},
    {"clang", "clang", find_for_clang,
     "The tree that holds the real ptxas on PATH, if it has include, lib and nvvm; /usr/local/cuda; "
     "/usr/lib/cuda."},
    {"pytorch", "PyTorch", find_for_pytorch,
     "To build extensions: CUDA_HOME; CUDA_PATH; the first nvcc on PATH; /usr/local/cuda."},
    {"cupy", "CuPy", find_for_cupy,
     "Up to 14.0, CUDA_PATH first. From 14.1, the NVRTC of: the wheels; CONDA_PREFIX; the loader; "
     "CUDA_PATH."},
    {"jax", "JAX", find_for_jax, "For ptxas and libdevice: CUDA_ROOT; the wheels; PATH; /usr/local/cuda."},
    {"wheels", "wheels", find_for_wheels,
     "PyTorch and JAX from PyPI run on the NVIDIA wheels beside them, whichever toolkit is selected."},
    {"loader", "loader", find_for_loader,
     "LD_LIBRARY_PATH; the program's run path; ld.so.cache; the default folders."},
};

static void free_consumer(void *data) {
    CuConsumer *consumer = data;
    g_free(consumer->path);
    g_free(consumer->reason);
    g_free(consumer);
}

/* Wheels are always another install than the compiler's, and only another major does harm. */
static bool disagrees(const CuConsumer *consumer, const CuToolkit *first) {
    if (!consumer->toolkit)
        return consumer->path != NULL;
    if (consumer->fixed && consumer->toolkit->origin == CU_ORIGIN_PIP)
        return cu_version_conflicts(cu_version_cut(first->version, 1), consumer->toolkit->version);
    return consumer->toolkit != first;
}

GPtrArray *cu_consumers_predict(CuInventory *inventory) {
    GPtrArray *consumers = g_ptr_array_new_with_free_func(free_consumer);
    g_autoptr(GPtrArray) sites = cu_python_sites(inventory->context);
    const CuToolkit *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        CuConsumer *consumer = g_new(CuConsumer, 1);
        *consumer = (CuConsumer){.name = tools[i].name, .title = tools[i].title, .order = tools[i].order};
        if (!tools[i].find(&(Search){inventory, inventory->context, sites, consumer}))
            consumer->reason = g_strdup(
                tools[i].find == find_for_wheels ? "no Python here has NVIDIA's wheels" : "it finds no CUDA");
        first = first ? first : consumer->toolkit;
        consumer->disagrees = disagrees(consumer, first);
        g_ptr_array_add(consumers, consumer);
    }
    return consumers;
}

json_t *cu_consumers_json(const GPtrArray *consumers) {
    json_t *array = json_array();
    CU_EACH (const CuConsumer *, consumer, consumers) {
        const CuToolkit *toolkit = consumer->toolkit;
        json_array_append_new(array, json_pack("{ss ss? so so so ss sb sb}", "name", consumer->name,
                                               "toolkit", toolkit ? toolkit->id : NULL, "version",
                                               toolkit ? cu_json_version(toolkit->version) : json_null(),
                                               "reason", cu_json_text(consumer->reason), "path",
                                               cu_json_text(consumer->path), "order", consumer->order,
                                               "fixed", consumer->fixed, "disagrees", consumer->disagrees));
    }
    return array;
}
