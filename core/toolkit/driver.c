#include "core/toolkit/driver.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/link/search.h"
#include "core/toolkit/releases.h"

#include <string.h>

enum { SYSTEM_FILE_BYTES = 2048 };

/* Each chip has a block of PCI device ids. The first block that holds an id decides. */
static const struct {
    guint first;
    guint last;
    guint arch;
} chips[] = {
    {0x102d, 0x102d, 37},  {0x0fc0, 0x0fff, 30},  {0x1000, 0x103f, 35},  {0x1180, 0x11ff, 30},
    {0x1280, 0x12bf, 35},  {0x1340, 0x13bf, 50},  {0x13c0, 0x143f, 52},  {0x15f0, 0x15ff, 60},
    {0x17c0, 0x17ff, 52},  {0x1b00, 0x1d7f, 61},  {0x1d80, 0x1dff, 70},  {0x1e00, 0x1fff, 75},
    {0x2080, 0x20ff, 80},  {0x2180, 0x21ff, 75},  {0x2200, 0x223f, 86},  {0x2300, 0x237f, 90},
    {0x2400, 0x25ff, 86},  {0x2680, 0x28ff, 89},  {0x2900, 0x297f, 100}, {0x2b80, 0x2dff, 120},
    {0x2e00, 0x2e3f, 121}, {0x2f00, 0x2f7f, 120}, {0x3180, 0x31ff, 103},
};

static char *read_system_file(const CuContext *context, const char *folder, const char *name) {
    g_autofree char *path = cu_path(context->sysroot, folder, name);
    return cu_file_read_head(path, SYSTEM_FILE_BYTES);
}

static guint read_arch(const CuContext *context, const char *bus) {
    g_autofree char *folder = cu_path("/sys/bus/pci/devices", bus);
    g_autofree char *text = read_system_file(context, folder, "device");
    const guint64 id = text ? g_ascii_strtoull(text, NULL, 16) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(chips); i++)
        if (id >= chips[i].first && id <= chips[i].last)
            return chips[i].arch;
    return 0;
}

static void free_gpu(void *data) {
    CuGpu *gpu = data;
    g_free(gpu->name);
    g_free(gpu->bus);
    g_free(gpu);
}

static GPtrArray *read_gpus(const CuContext *context) {
    GPtrArray *gpus = g_ptr_array_new_with_free_func(free_gpu);
    g_autoptr(GPtrArray) files = cu_folder_glob(context->sysroot, "proc/driver/nvidia/gpus/*/information");
    CU_EACH (const char *, file, files) {
        g_autofree char *text = cu_file_read_head(file, SYSTEM_FILE_BYTES);
        g_autofree char *folder = g_path_get_dirname(file);
        const char *model = text && g_str_has_prefix(text, "Model:") ? text + strlen("Model:") : NULL;
        CuGpu *gpu = g_new0(CuGpu, 1);
        gpu->name = model ? g_strstrip(g_strndup(model, strcspn(model, "\n"))) : NULL;
        gpu->bus = g_ascii_strdown(cu_path_name(folder), -1);
        gpu->arch = read_arch(context, gpu->bus);
        g_ptr_array_add(gpus, gpu);
    }
    return gpus;
}

/* The first word of TEXT that is a driver's version. */
static char *find_version(const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \t\n", -1);
    for (char **word = words; *word; word++)
        if (cu_version_parse(*word).count >= 2 && cu_version_parse(*word).part[0] >= 100)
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

CuDriver *cu_driver_load(const CuContext *context) {
    CuDriver *driver = g_new0(CuDriver, 1);
    driver->library = find_library(context);
    g_autofree char *real = driver->library ? cu_path_real(driver->library) : NULL;
    g_autofree char *module = read_system_file(context, "/proc/driver/nvidia", "version");
    driver->kind = find_kind(context, real);
    driver->kernel_version = find_version(module);
    driver->version_text = version_in_name(real);
    if (!driver->version_text && (driver->kind == CU_DRIVER_NATIVE || driver->kind == CU_DRIVER_CONTAINER))
        driver->version_text = g_strdup(driver->kernel_version);
    driver->version = cu_version_parse(driver->version_text ? driver->version_text : "");
    driver->gpus = read_gpus(context);
    return driver;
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

const char *cu_runs_name(CuRuns runs) {
    static const char *const names[] = {"unknown", "yes", "limited", "no"};
    return names[runs];
}

G_GNUC_PRINTF(2, 3) static CuFitness verdict(CuRuns runs, const char *format, ...) {
    CuFitness fitness = {.runs = runs};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(fitness.reason, sizeof fitness.reason, format, arguments);
    va_end(arguments);
    return fitness;
}

/* Machine code also runs on later GPUs of its own generation. */
static bool has_machine_code(const CuSeries *series, guint arch) {
    for (guint earlier = arch / 10 * 10; earlier <= arch; earlier++)
        if (cu_series_has_arch(series, earlier))
            return true;
    return false;
}

static CuFitness gpu_fitness(const CuGpu *gpu, const CuSeries *series) {
    guint lowest = 0;
    guint highest = 0;
    if (!gpu->arch || !series || !cu_series_arch_range(series, &lowest, &highest))
        return verdict(CU_RUNS_UNKNOWN, "the driver is new enough, but %s",
                       gpu->arch ? "this release's GPUs are not known"
                                 : "the GPU's architecture is not known");
    if (gpu->arch < lowest)
        return verdict(CU_RUNS_NO, "CUDA %s needs sm_%u or later, and the GPU is sm_%u", series->name, lowest,
                       gpu->arch);
    if (!has_machine_code(series, gpu->arch))
        return verdict(CU_RUNS_LIMITED, "CUDA %s cannot compile for sm_%u, so only programs with PTX run",
                       series->name, gpu->arch);
    return verdict(CU_RUNS_YES, "the driver and the GPU (sm_%u) support it", gpu->arch);
}

CuFitness cu_driver_fitness(const CuDriver *driver, CuVersion release) {
    const CuSeries *series = cu_series_find(release);
    const CuVersion least = cu_series_least_driver(release);
    if (driver->kind == CU_DRIVER_NONE || driver->kind == CU_DRIVER_STUB)
        return verdict(CU_RUNS_UNKNOWN, "no driver was found");
    if (!driver->version.count || !least.count)
        return verdict(CU_RUNS_UNKNOWN, least.count ? "the driver's version is not known"
                                                    : "the driver that it needs is not known");
    if (cu_version_compare(driver->version, least) < 0)
        return verdict(CU_RUNS_NO, "it needs driver %u or later, and this is %s", least.part[0],
                       driver->version_text);
    CuFitness worst = verdict(CU_RUNS_UNKNOWN, "the driver is new enough, but no GPU was found");
    CU_EACH (const CuGpu *, gpu, driver->gpus) {
        const CuFitness fitness = gpu_fitness(gpu, series);
        if (gpu == driver->gpus->pdata[0] || fitness.runs > worst.runs)
            worst = fitness;
    }
    const CuVersion newest = cu_series_of_driver(driver->version);
    if (worst.runs < CU_RUNS_LIMITED && series && series->own_driver &&
        cu_version_compare(cu_version_series(release), newest) > 0)
        return verdict(CU_RUNS_LIMITED,
                       "driver %s is for CUDA %s: machine code runs, but this release's PTX does not",
                       driver->version_text, cu_version_text(newest).text);
    return worst;
}
