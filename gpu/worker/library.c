#include "gpu/worker/library.h"

#include "core/base/files.h"
#include "core/facts/components.h"
#include "core/facts/statuses.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

CuAbi cu_abi;

/* The driver and NVML belong to no toolkit, and have CU_COMPONENT_COUNT. */
static const CuComponentId components[CU_LIBRARY_COUNT] = {
    [CU_LIBRARY_DRIVER] = CU_COMPONENT_COUNT,
    [CU_LIBRARY_RUNTIME] = CU_CUDART,
    [CU_LIBRARY_FFT] = CU_CUFFT,
    [CU_LIBRARY_RAND] = CU_CURAND,
    [CU_LIBRARY_SPARSE] = CU_CUSPARSE,
    [CU_LIBRARY_BLAS] = CU_CUBLASLT,
    [CU_LIBRARY_NVML] = CU_COMPONENT_COUNT,
};

/* Opened first where the toolkit has them, so that LD_LIBRARY_PATH cannot bring in another toolkit's. */
static const struct {
    CuLibrary library;
    CuComponentId needed;
} dependencies[] = {
    {CU_LIBRARY_FFT, CU_NVJITLINK}, {CU_LIBRARY_FFT, CU_NVRTC}, {CU_LIBRARY_SPARSE, CU_NVJITLINK}};

#define FUNCTION_ROW(since, library, result, name, parameters)                                               \
    {#name, offsetof(CuAbi, name), CU_LIBRARY_##library, (since) != 0},
static const struct {
    const char *name;
    size_t offset;
    CuLibrary library;
    bool optional;
} functions[] = {CU_ABI_FUNCTIONS(FUNCTION_ROW)};

typedef struct {
    CuComponentId library;
    guint number;
    CuCode code;
    const char *summary;
} Status;

static const Status statuses[] = {
#include "core/facts/bench_statuses.rows"
};

static bool is_open[CU_LIBRARY_COUNT];

static bool bind_functions(CuLibrary library, void *handle, const char *path, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (functions[i].library != library)
            continue;
        void *address = dlsym(handle, functions[i].name);
        if (!address && !functions[i].optional)
            return cu_gpu_fail(error, CU_CODE_INSTALL_DAMAGED, "%s has no %s", path, functions[i].name);
        memcpy((char *)&cu_abi + functions[i].offset, &address, sizeof address);
    }
    return true;
}

/* Its key in a request's paths. */
static const char *name_of(CuLibrary library) {
    if (components[library] != CU_COMPONENT_COUNT)
        return cu_component(components[library])->name;
    return library == CU_LIBRARY_DRIVER ? "driver" : "nvml";
}

bool cu_library_open(CuLibrary library, const json_t *paths, GError **error) {
    if (is_open[library])
        return true;
    /* A failure here matters only if the library itself then fails, and its message names the file. */
    for (size_t i = 0; i < G_N_ELEMENTS(dependencies); i++) {
        const char *needed = cu_json_get_text(paths, cu_component(dependencies[i].needed)->name);
        if (dependencies[i].library == library && needed)
            dlopen(needed, RTLD_LAZY);
    }
    const char *path = cu_json_get_text(paths, name_of(library));
    void *handle = path ? dlopen(path, RTLD_LAZY) : NULL;
    if (!handle) {
        const CuCode code = library == CU_LIBRARY_DRIVER ? CU_CODE_DRIVER_MISSING : CU_CODE_INSTALL_DAMAGED;
        return cu_gpu_fail(error, code, "cannot load %s: %s", name_of(library),
                           path ? dlerror() : "it was not found");
    }
    is_open[library] = bind_functions(library, handle, path, error);
    return is_open[library];
}

static CuVersion ask_release(int (*ask)(int *)) {
    int number = 0;
    return ask && ask(&number) == 0 ? cu_version_from_cuda((guint)number) : (CuVersion){0};
}

static CuVersion ask_properties(int (*ask)(int, int *)) {
    int parts[3] = {0};
    if (!ask || ask(MAJOR_VERSION, &parts[0]) || ask(MINOR_VERSION, &parts[1]) || ask(PATCH_LEVEL, &parts[2]))
        return (CuVersion){0};
    return (CuVersion){{(guint)parts[0], (guint)parts[1], (guint)parts[2]}, 3};
}

CuVersion cu_library_reported_version(CuComponentId id) {
    switch (id) {
    case CU_CUDART:
        return ask_release(cu_abi.cudaRuntimeGetVersion);
    case CU_CUFFT:
        return ask_properties(cu_abi.cufftGetProperty);
    case CU_CURAND:
        return ask_properties(cu_abi.curandGetProperty);
    case CU_CUSPARSE:
        return ask_properties(cu_abi.cusparseGetProperty);
    case CU_CUBLASLT:
        return ask_properties(cu_abi.cublasLtGetProperty);
    default:
        return (CuVersion){0};
    }
}

static int collect_path(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED, void *paths) {
    g_ptr_array_add(paths, (char *)object->dlpi_name);
    return 0;
}

json_t *cu_libraries_loaded(void) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    dl_iterate_phdr(collect_path, paths);
    json_t *loaded = json_array();
    for (guint i = 0; i < paths->len; i++) {
        const char *name = cu_path_name(paths->pdata[i]);
        const CuComponentId id = cu_component_of_library(name);
        const bool is_driver = g_str_has_prefix(name, "libcuda.so");
        if (id == CU_COMPONENT_COUNT && !is_driver)
            continue;
        g_autofree char *real = cu_path_real(paths->pdata[i]);
        const CuVersion version =
            is_driver ? ask_release(cu_abi.cuDriverGetVersion) : cu_library_reported_version(id);
        json_array_append_new(loaded,
                              json_pack("{ss so so}", "name", is_driver ? "driver" : cu_component(id)->name,
                                        "path", cu_json_text(real), "version", cu_json_version(version)));
    }
    return loaded;
}

/* One with no summary if the tables lack it. */
static Status find_status(CuLibrary library, guint number) {
    /* The driver numbers its statuses as the runtime does. */
    const CuComponentId component = library == CU_LIBRARY_DRIVER ? CU_CUDART : components[library];
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        if (statuses[i].library == component && statuses[i].number == number)
            return statuses[i];
    for (size_t i = 0; component == CU_CUDART && i < CU_RUNTIME_STATUS_COUNT; i++)
        if (cu_runtime_statuses[i].number == number)
            return (Status){component, number, cu_runtime_statuses[i].code, cu_runtime_statuses[i].summary};
    return (Status){0};
}

bool cu_library_check(CuLibrary library, const char *function, int status, GError **error) {
    if (status == 0)
        return true;
    const Status known = find_status(library, (guint)status);
    if (known.summary)
        return cu_gpu_fail(error, known.code, "%s gave status %d. %s", function, status, known.summary);
    if (library == CU_LIBRARY_RUNTIME)
        return cu_gpu_fail(error, CU_CODE_CALL_FAILED, "%s gave status %d: %s", function, status,
                           cu_abi.cudaGetErrorString(status));
    return cu_gpu_fail(error, CU_CODE_CALL_FAILED, "%s gave status %d", function, status);
}
