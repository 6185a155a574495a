/* The GPU packages of a Python environment, in words and in JSON. */
#pragma once

#include "core/python/packages.h"
#include "tui/render/page.h"

CuRole cu_package_verdict_role(CuPackageVerdict verdict);
/* One table, with a row for each package. */
void cu_render_package_table(CuPage *page, const CuPackageReport *report);
/* One package: what it was built for, and each library with the file that it would get and why. */
void cu_render_package(CuPage *page, const CuContext *context, const CuGpuPackage *package);
/* The environment, the table, and each package that needs a library. The findings are left to the caller. */
void cu_render_packages(CuPage *page, const CuContext *context, const CuPythonEnv *env,
                        const CuPackageReport *report);
json_t *cu_render_packages_json(const CuContext *context, const CuPythonEnv *env,
                                const CuPackageReport *report);
