/* The SPEC `auto`. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The newest of the examined CANDIDATES that the driver, the GPU, the host compiler and the active Python's
   torch allow. The reasons go to NOTES, if given, or into the error if none is allowed. */
CuToolkit *cu_automatic_choose(const CuContext *context, GPtrArray *candidates, GPtrArray *notes,
                               GError **error);
