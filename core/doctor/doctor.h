/* Diagnosis. Each function gives a list of CuFinding with the root cause first, or NULL with ERROR set. */
#pragma once

#include "core/base/finding.h"
#include "core/toolkit/inventory.h"

/* Checks the shell, the driver, Python's wheels, and the build folder or environment FOLDER (NULL for here).
 */
GPtrArray *cu_doctor_examine(CuInventory *inventory, const char *folder, GError **error);
/* Reads the output of a failed build or run from FD, and names its cause. */
GPtrArray *cu_doctor_explain(const CuContext *context, int fd, GError **error);
