/* Turns unpacked packages into a whole toolkit, with its record. */
#pragma once

#include "core/install/store/installed.h"

/* Builds TREE, with scratch files in FOLDER. UNPACKED maps each package that INSTALLED, which may be NULL,
   does not have intact to its CuContents. */
bool cu_assemble(const char *folder, const char *tree, const CuInstallPlan *plan,
                 const CuInstalled *installed, GHashTable *unpacked, GError **error);
