/* NVIDIA's wheels as stand-ins for the archives of the math libraries. A wheel has the same version of a
   library, but another run path in it, and so not the archive's bytes. */
#pragma once

#include "core/install/plan.h"
#include "core/install/request.h"
#include "core/install/unpack/contents.h"

/* The site folders of the active Python environment. */
GPtrArray *cu_wheel_sites(const CuContext *context);
/* False if the request needs the archive's own files. */
bool cu_wheel_may_stand_in(const CuRequest *request, const CuInstallPlan *plan, const CuPackage *package);
/* The dist-info folder of a wheel with the package's library and version, or NULL. */
char *cu_wheel_find(const GPtrArray *sites, const CuPackage *package);
/* The files that the RECORD in the package's donor lists, laid out as the package has them. Or NULL. */
CuContents *cu_wheel_list(const CuInstallPlan *plan, const CuPackage *package);
