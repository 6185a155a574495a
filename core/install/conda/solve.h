/* Chooses one release's packages. The release's own metapackages pin each component, so this is a short
   search and no general solver. */
#pragma once

#include "core/install/conda/index.h"

typedef struct CuSolver CuSolver;

/* GPU, which may be 0, and GLIBC are those of the machine that will run the toolkit. */
CuSolver *cu_solver_new(const CuCondaIndex *index, CuVersion release, CuCpuId cpu, guint gpu,
                        const char *glibc);
void cu_solver_free(CuSolver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuSolver, cu_solver_free)

/* A CuPackageTest: whether the release has this package, and all that it needs. */
bool cu_solver_has(const char *name, void *solver);
/* The CuRecord for NAMES and their dependencies, by name. Remarks go to NOTES. */
GPtrArray *cu_solver_solve(CuSolver *solver, const GPtrArray *names, GPtrArray *notes, GError **error);
