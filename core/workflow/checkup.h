/* The check of a whole machine. `doctor` looks at what this shell uses; this also looks at all that `compare`
   shows, so that the two never contradict each other side by side. */
#pragma once

#include "core/base/context.h"
#include "core/base/finding.h"

/* The doctor's findings for FOLDER (NULL for here), and then every mismatch that they do not cover. */
GPtrArray *cu_checkup_run(const CuContext *context, const char *folder, GError **error);
