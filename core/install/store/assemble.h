/* Puts unpacked packages into a toolkit, and writes its record. */
#pragma once

#include "core/install/store/installed.h"
#include "core/install/store/workspace.h"

typedef struct {
    const CuInstallPlan *plan;
    const CuInstalled *installed; /* NULL for a new install */
    GHashTable *unpacked;         /* each CuPackage that is not present, to its CuContents */
    GPtrArray *saved;             /* gets the new path of each file that was moved out of the way */
} CuAssembly;

/* A new toolkit appears by one rename. An existing one gains its files in place, and then its record. */
bool cu_assemble(const CuAssembly *assembly, const CuWorkspace *workspace, GError **error);
