/* The driver and its GPUs. They are read from files, and the driver is started only for what files do not
 * tell. */
#pragma once

#include "core/facts/releases.h"
#include "core/toolkit/gpus.h"
#include "core/toolkit/toolkit.h"

typedef enum {
    CU_DRIVER_NONE,
    CU_DRIVER_NATIVE,
    CU_DRIVER_WSL2,
    CU_DRIVER_CONTAINER,
    CU_DRIVER_COMPAT, /* a newer user-space driver over an older kernel module */
    CU_DRIVER_JETSON,
    CU_DRIVER_STUB, /* the link-time stand-in, which cannot run anything */
} CuDriverKind;

typedef struct {
    CuDriverKind kind;
    char *library; /* the libcuda.so.1 that the loader would take, or NULL */
    CuVersion version;
    char *version_text; /* as NVIDIA writes it, with leading zeros; NULL if not known */
    char *kernel_version;
    CuSupport cuda;
    GPtrArray *gpus; /* CuGpu */
} CuDriver;

CuDriver *cu_driver_load(const CuContext *context);
void cu_driver_free(CuDriver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuDriver, cu_driver_free)
const char *cu_driver_kind_name(CuDriverKind kind);
/* Whether there is a driver, and not just its stub. */
bool cu_driver_is_usable(const CuDriver *driver);
/* Whether the driver is known to run no program of a CUDA release. */
bool cu_driver_is_too_old(const CuDriver *driver, CuVersion release);

typedef enum {
    CU_RUNS_UNKNOWN,
    CU_RUNS_YES,
    CU_RUNS_LIMITED, /* only through minor-version compatibility, or by compiling PTX at start-up */
    CU_RUNS_NO,
} CuRuns;

typedef enum {
    CU_FITNESS_NO_DRIVER,
    CU_FITNESS_UNKNOWN_DRIVER,
    CU_FITNESS_UNKNOWN_GPU,
    CU_FITNESS_UNKNOWN_RELEASE,
    CU_FITNESS_SUPPORTED,
    CU_FITNESS_DRIVER_LACKS_PTX,
    CU_FITNESS_GPU_TOO_NEW,
    CU_FITNESS_GPU_TOO_OLD,
    CU_FITNESS_DRIVER_TOO_OLD,
} CuFitnessCause;

typedef struct {
    CuRuns runs;
    CuFitnessCause cause;
    guint arch;       /* of the GPU that decided it, or 0 */
    char reason[160]; /* the cause in words, for people only */
} CuFitness;

/* Whether this driver and its GPUs run programs of a CUDA release. */
CuFitness cu_driver_fitness(const CuDriver *driver, CuVersion release);
const char *cu_runs_name(CuRuns runs);
