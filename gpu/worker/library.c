#include "gpu/worker/library.h"

#include "core/base/files.h"
#include "core/toolkit/component.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

CuAbi cu_abi;

static const struct {
    const char *name;
    /* Opened first where the toolkit has them, so that LD_LIBRARY_PATH cannot bring in another toolkit's. */
    const char *needs[3];
} libraries[CU_LIBRARY_COUNT] = {
    [CU_LIBRARY_DRIVER] = {"driver", {NULL}},
    [CU_LIBRARY_RUNTIME] = {"cudart", {NULL}},
    [CU_LIBRARY_FFT] = {"cufft", {"nvjitlink", "nvrtc"}},
    [CU_LIBRARY_RAND] = {"curand", {NULL}},
    [CU_LIBRARY_SPARSE] = {"cusparse", {"nvjitlink"}},
    [CU_LIBRARY_NVML] = {"nvml", {NULL}},
};

#define FUNCTION_ROW(since, library, result, name, parameters)                                               \
    {#name, offsetof(CuAbi, name), CU_LIBRARY_##library, (since) != 0},
static const struct {
    const char *name;
    size_t offset;
    CuLibrary library;
    bool optional;
} functions[] = {CU_ABI_FUNCTIONS(FUNCTION_ROW)};

/* The driver's statuses have the runtime's numbers. */
static const struct {
    CuLibrary library;
    int status;
    CuFaultCode code;
    const char *meaning;
} statuses[] = {
    {CU_LIBRARY_RUNTIME, cudaErrorMemoryAllocation, CU_FAULT_MEMORY, "the GPU is out of memory"},
    {CU_LIBRARY_RUNTIME, cudaErrorStubLibrary, CU_FAULT_STUB, "the driver library is a stub for linking"},
    {CU_LIBRARY_RUNTIME, cudaErrorInsufficientDriver, CU_FAULT_DRIVER_TOO_OLD,
     "the driver is too old for this toolkit"},
    {CU_LIBRARY_RUNTIME, cudaErrorUnsupportedPtxVersion, CU_FAULT_DRIVER_TOO_OLD,
     "the driver is too old for this toolkit's PTX"},
    {CU_LIBRARY_RUNTIME, cudaErrorDevicesUnavailable, CU_FAULT_GPU_TAKEN,
     "another program has the GPU to itself"},
    {CU_LIBRARY_RUNTIME, cudaErrorNoKernelImageForDevice, CU_FAULT_ARCH,
     "the toolkit has no code for this GPU"},
    {CU_LIBRARY_RUNTIME, cudaErrorSystemDriverMismatch, CU_FAULT_DRIVER_MISMATCH,
     "the driver library does not match the kernel module"},
    {CU_LIBRARY_RUNTIME, cudaErrorCompatNotSupportedOnDevice, CU_FAULT_DRIVER_MISMATCH,
     "this GPU cannot use a compat driver"},
    {CU_LIBRARY_FFT, CUFFT_ALLOC_FAILED, CU_FAULT_MEMORY, "the GPU is out of memory"},
    {CU_LIBRARY_RAND, CURAND_STATUS_ALLOCATION_FAILED, CU_FAULT_MEMORY, "the GPU is out of memory"},
    {CU_LIBRARY_RAND, CURAND_STATUS_ARCH_MISMATCH, CU_FAULT_ARCH, "cuRAND does not support this GPU"},
    {CU_LIBRARY_SPARSE, CUSPARSE_STATUS_ALLOC_FAILED, CU_FAULT_MEMORY, "the GPU is out of memory"},
    {CU_LIBRARY_SPARSE, CUSPARSE_STATUS_ARCH_MISMATCH, CU_FAULT_ARCH, "cuSPARSE does not support this GPU"},
};

static bool is_open[CU_LIBRARY_COUNT];

static bool bind_functions(CuLibrary library, void *handle, const char *path, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (functions[i].library != library)
            continue;
        void *address = dlsym(handle, functions[i].name);
        if (!address && !functions[i].optional)
            return cu_fault(error, CU_FAULT_LIBRARY_BROKEN, "%s has no %s", path, functions[i].name);
        memcpy((char *)&cu_abi + functions[i].offset, &address, sizeof address);
    }
    return true;
}

bool cu_library_open(CuLibrary library, const json_t *paths, GError **error) {
    if (is_open[library])
        return true;
    /* A failure here matters only if the library itself then fails, and its message names the file. */
    for (const char *const *need = libraries[library].needs; *need; need++)
        if (cu_json_get_text(paths, *need))
            dlopen(cu_json_get_text(paths, *need), RTLD_LAZY);
    const char *path = cu_json_get_text(paths, libraries[library].name);
    void *handle = path ? dlopen(path, RTLD_LAZY) : NULL;
    if (!handle)
        return cu_fault(error,
                        library == CU_LIBRARY_DRIVER ? CU_FAULT_DRIVER_MISSING : CU_FAULT_LIBRARY_BROKEN,
                        "cannot load %s: %s", libraries[library].name, path ? dlerror() : "it was not found");
    return is_open[library] = bind_functions(library, handle, path, error);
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

static CuVersion reported_version(CuComponentId id) {
    switch (id) {
    case CU_CUDART:
        return ask_release(cu_abi.cudaRuntimeGetVersion);
    case CU_CUFFT:
        return ask_properties(cu_abi.cufftGetProperty);
    case CU_CURAND:
        return ask_properties(cu_abi.curandGetProperty);
    case CU_CUSPARSE:
        return ask_properties(cu_abi.cusparseGetProperty);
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
        json_array_append_new(loaded,
                              json_pack("{ss so so}", "name", is_driver ? "driver" : cu_component(id)->name,
                                        "path", cu_json_text(real), "version",
                                        cu_json_version(is_driver ? ask_release(cu_abi.cuDriverGetVersion)
                                                                  : reported_version(id))));
    }
    return loaded;
}

bool cu_library_check(CuLibrary library, const char *function, int status, GError **error) {
    if (status == 0)
        return true;
    const CuLibrary numbering = library == CU_LIBRARY_DRIVER ? CU_LIBRARY_RUNTIME : library;
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        if (statuses[i].library == numbering && statuses[i].status == status)
            return cu_fault(error, statuses[i].code, "%s (%s gave status %d)", statuses[i].meaning, function,
                            status);
    if (library == CU_LIBRARY_RUNTIME)
        return cu_fault(error, CU_FAULT_CALL_FAILED, "%s gave status %d: %s", function, status,
                        cu_abi.cudaGetErrorString(status));
    return cu_fault(error, CU_FAULT_CALL_FAILED, "%s gave status %d", function, status);
}
