/* The GPU packages of a Python environment: what each was built for, needs and would get. */
#pragma once

#include "core/python/environment.h"
#include "core/python/gpu_package.h"
#include "core/toolkit/driver.h"

typedef struct {
    GPtrArray *packages; /* CuGpuPackage: torch, then the others by name */
    GPtrArray *findings;
} CuPackageReport;

typedef enum {
    CU_WITH_BINDING,
    CU_WITHOUT_BINDING, /* as if `cuenv bind none` had been run */
} CuBindingUse;

/* It never fails: a package that cannot be read is "unknown". */
CuPackageReport *cu_packages_examine(const CuContext *context, const CuPythonEnv *env, const CuDriver *driver,
                                     CuBindingUse binding);
void cu_package_report_free(CuPackageReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuPackageReport, cu_package_report_free)

/* One library of a package, as it loads when the package is imported. The caller owns the three lists. */
typedef struct {
    GPtrArray *process; /* CuLoaded: all that the Python process has by then */
    GPtrArray *needs;   /* borrowed from PROCESS: the library, then all that it needs */
    GPtrArray *findings;
} CuFileInPackage;

/* False, with FILE untouched, if no GPU package of ENV owns PATH. */
bool cu_package_trace_file(const CuContext *context, const CuPythonEnv *env, const CuDriver *driver,
                           const char *path, CuFileInPackage *file);

/* The package with this distribution's or module's name, or NULL. */
const CuGpuPackage *cu_package_report_find(const CuPackageReport *report, const char *name);
const char *cu_package_verdict_name(CuPackageVerdict verdict);
