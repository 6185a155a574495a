/* Whether a release's programs run on a driver and its GPUs. */
#include "core/base/text.h"
#include "core/toolkit/driver.h"

/* From this major on, any driver of a major runs the machine code of all its minors. */
enum { FIRST_COMPATIBLE_MAJOR = 11 };

const char *cu_runs_name(CuRuns runs) {
    static const char *const names[] = {"unknown", "yes", "limited", "no"};
    return names[runs];
}

bool cu_driver_is_too_old(const CuDriver *driver, CuVersion release) {
    const CuVersion least = cu_series_least_driver(release);
    if (driver->version.count && least.count)
        return cu_version_compare(driver->version, least) < 0;
    if (!cu_support_lacks_ptx(driver->cuda, release))
        return false;
    return release.part[0] > driver->cuda.series.part[0] || release.part[0] < FIRST_COMPATIBLE_MAJOR;
}

static CuRuns runs_with(CuFitnessCause cause) {
    switch (cause) {
    case CU_FITNESS_SUPPORTED:
        return CU_RUNS_YES;
    case CU_FITNESS_DRIVER_LACKS_PTX:
    case CU_FITNESS_GPU_TOO_NEW:
        return CU_RUNS_LIMITED;
    case CU_FITNESS_GPU_TOO_OLD:
    case CU_FITNESS_DRIVER_TOO_OLD:
        return CU_RUNS_NO;
    default:
        return CU_RUNS_UNKNOWN;
    }
}

G_GNUC_PRINTF(3, 4) static CuFitness verdict(CuFitnessCause cause, guint arch, const char *format, ...) {
    CuFitness fitness = {.runs = runs_with(cause), .cause = cause, .arch = arch};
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

/* No release takes back a GPU that an earlier one dropped, so this holds past the table too. */
static guint oldest_arch(CuVersion release) {
    guint oldest = 0;
    for (guint i = 0; cu_series_at(i); i++)
        if (cu_version_compare(cu_version_parse(cu_series_at(i)->name), release) <= 0)
            oldest = cu_series_at(i)->architectures[0];
    return oldest;
}

static CuFitness gpu_fitness(guint arch, CuVersion release) {
    const CuSeries *series = cu_series_limits(release);
    const CuVersionText name = cu_version_text(cu_version_series(release));
    if (arch && arch < oldest_arch(release))
        return verdict(CU_FITNESS_GPU_TOO_OLD, arch, "CUDA %s needs sm_%u or later, and the GPU is sm_%u",
                       name.text, oldest_arch(release), arch);
    if (!series)
        return verdict(CU_FITNESS_UNKNOWN_RELEASE, 0, "the driver and GPUs that it needs are not known");
    if (!arch)
        return verdict(CU_FITNESS_UNKNOWN_GPU, 0,
                       "the driver is new enough, but the GPU's architecture is not known");
    if (!has_machine_code(series, arch))
        return verdict(CU_FITNESS_GPU_TOO_NEW, arch,
                       "CUDA %s cannot compile for sm_%u, so only programs with PTX run", name.text, arch);
    return verdict(CU_FITNESS_SUPPORTED, arch, "the driver and the GPU (sm_%u) support it", arch);
}

/* A GPU of which nothing is known outweighs one that is supported. */
static bool is_worse(CuRuns runs, CuRuns than) {
    static const int badness[] = {
        [CU_RUNS_YES] = 0, [CU_RUNS_UNKNOWN] = 1, [CU_RUNS_LIMITED] = 2, [CU_RUNS_NO] = 3};
    return badness[runs] > badness[than];
}

static CuFitness worst_gpu_fitness(const GPtrArray *gpus, CuVersion release) {
    if (gpus->len == 0 && cu_series_limits(release))
        return verdict(CU_FITNESS_UNKNOWN_GPU, 0, "the driver is new enough, but no GPU was found");
    CuFitness worst = gpu_fitness(gpus->len ? ((const CuGpu *)gpus->pdata[0])->arch : 0, release);
    CU_EACH (const CuGpu *, gpu, gpus) {
        const CuFitness fitness = gpu_fitness(gpu->arch, release);
        if (is_worse(fitness.runs, worst.runs))
            worst = fitness;
    }
    return worst;
}

static CuFitness too_old(const CuDriver *driver, CuVersion release) {
    const CuVersion least = cu_series_least_driver(release);
    if (driver->version.count && least.count)
        return verdict(CU_FITNESS_DRIVER_TOO_OLD, 0, "it needs driver %u or later, and this is %s",
                       least.part[0], driver->version_text);
    return verdict(CU_FITNESS_DRIVER_TOO_OLD, 0,
                   "it needs a newer driver than this one, which is for CUDA %s",
                   cu_support_text(driver->cuda).text);
}

CuFitness cu_driver_fitness(const CuDriver *driver, CuVersion release) {
    if (!cu_driver_is_usable(driver))
        return verdict(CU_FITNESS_NO_DRIVER, 0, "no driver was found");
    if (cu_driver_is_too_old(driver, release))
        return too_old(driver, release);
    const CuFitness of_gpus = worst_gpu_fitness(driver->gpus, release);
    if (of_gpus.runs >= CU_RUNS_LIMITED || of_gpus.cause == CU_FITNESS_UNKNOWN_RELEASE)
        return of_gpus;
    if (cu_support_lacks_ptx(driver->cuda, release))
        return verdict(CU_FITNESS_DRIVER_LACKS_PTX, 0,
                       "the driver is for CUDA %s: machine code runs, but this release's PTX does not",
                       cu_support_text(driver->cuda).text);
    if (cu_version_compare(cu_version_series(release), driver->cuda.series) > 0)
        return verdict(CU_FITNESS_UNKNOWN_DRIVER, 0,
                       "it is not known whether the driver supports this release");
    return of_gpus;
}
