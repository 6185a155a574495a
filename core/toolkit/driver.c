#include "core/toolkit/driver.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/link/search.h"
#include "core/toolkit/driver_query.h"

#include <string.h>

enum { MODULE_VERSION_BYTES = 2048, OLDEST_BRANCH = 100 };

/* The first word of TEXT that is a driver's version. */
static char *find_version(const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \t\n", -1);
    for (char **word = words; *word; word++)
        if (cu_version_parse(*word).count >= 2 && cu_version_parse(*word).part[0] >= OLDEST_BRANCH)
            return g_strdup(*word);
    return NULL;
}

static char *version_in_name(const char *real_path) {
    const char *suffix = real_path ? strstr(cu_path_name(real_path), ".so.") : NULL;
    return suffix ? find_version(suffix + strlen(".so.")) : NULL;
}

static char *find_library(const CuContext *context) {
    /* WSL2 and NixOS keep the driver where only their own set-up tells the loader to look. */
    static const char *const special[] = {"/usr/lib/wsl/lib/libcuda.so.1",
                                          "/run/opengl-driver/lib/libcuda.so.1"};
    CuHit hit = cu_search_loader(context, "libcuda.so.1");
    for (size_t i = 0; !hit.path && i < G_N_ELEMENTS(special); i++)
        if (cu_folder_has(context->sysroot, special[i]))
            hit.path = cu_context_system_path(context, special[i]);
    return hit.path;
}

static CuDriverKind find_kind(const CuContext *context, const char *real) {
    if (!real)
        return CU_DRIVER_NONE;
    if (strstr(real, "/stubs/"))
        return CU_DRIVER_STUB;
    if (strstr(real, "/compat/") || strstr(real, "/cuda-compat/"))
        return CU_DRIVER_COMPAT;
    if (strstr(real, "/wsl/") || cu_folder_has(context->sysroot, "dev/dxg"))
        return CU_DRIVER_WSL2;
    if (cu_folder_has(context->sysroot, "etc/nv_tegra_release"))
        return CU_DRIVER_JETSON;
    const bool contained = cu_folder_has(context->sysroot, ".dockerenv") ||
                           cu_folder_has(context->sysroot, "run/.containerenv") ||
                           cu_folder_has(context->sysroot, ".singularity.d");
    return contained ? CU_DRIVER_CONTAINER : CU_DRIVER_NATIVE;
}

static bool files_leave_questions(const CuDriver *driver) {
    if (!cu_driver_is_usable(driver))
        return false;
    if (!driver->cuda.series.count || driver->cuda.at_least)
        return true;
    CU_EACH (const CuGpu *, gpu, driver->gpus)
        if (!gpu->arch)
            return true;
    return driver->gpus->len == 0 && (driver->kind == CU_DRIVER_WSL2 || driver->kind == CU_DRIVER_JETSON);
}

/* Asking runs the library's code, so one that a cloned folder supplies must not be asked. */
static bool depends_on_current_folder(const CuContext *context, const char *library) {
    CuContext elsewhere = *context;
    elsewhere.cwd = "/nonexistent";
    g_autofree char *from_elsewhere = find_library(&elsewhere);
    return *library != '/' || g_strcmp0(library, from_elsewhere) != 0;
}

CuDriver *cu_driver_load(const CuContext *context) {
    CuDriver *driver = g_new0(CuDriver, 1);
    driver->library = find_library(context);
    g_autofree char *real = driver->library ? cu_path_real(driver->library) : NULL;
    g_autofree char *module_file = cu_context_system_path(context, "/proc/driver/nvidia/version");
    g_autofree char *module = cu_file_read_head(module_file, MODULE_VERSION_BYTES);
    driver->kind = find_kind(context, real);
    driver->kernel_version = find_version(module);
    driver->version_text = version_in_name(real);
    if (!driver->version_text && (driver->kind == CU_DRIVER_NATIVE || driver->kind == CU_DRIVER_CONTAINER))
        driver->version_text = g_strdup(driver->kernel_version);
    driver->version = cu_version_parse(driver->version_text ? driver->version_text : "");
    driver->cuda = cu_support_of_driver(driver->version);
    driver->gpus = cu_gpus_load(context);
    if (files_leave_questions(driver) && !depends_on_current_folder(context, driver->library)) {
        const CuVersion reported = cu_driver_query(context, driver->library, driver->gpus);
        if (reported.count)
            driver->cuda = (CuSupport){.series = reported};
    }
    return driver;
}

bool cu_driver_is_usable(const CuDriver *driver) {
    return driver->kind != CU_DRIVER_NONE && driver->kind != CU_DRIVER_STUB;
}

void cu_driver_free(CuDriver *driver) {
    g_free(driver->library);
    g_free(driver->version_text);
    g_free(driver->kernel_version);
    g_ptr_array_unref(driver->gpus);
    g_free(driver);
}

const char *cu_driver_kind_name(CuDriverKind kind) {
    static const char *const names[] = {"none", "native", "wsl2", "container", "compat", "jetson", "stub"};
    return names[kind];
}
