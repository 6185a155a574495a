/* Asks the driver itself, through the GPU worker, for what files do not tell. */
#pragma once

#include "core/base/version.h"
#include "core/toolkit/gpus.h"

/* The CUDA version that the driver's LIBRARY reports, or unknown. It also fills in the architectures that
   GPUS lack, or all of GPUS if that is empty. It waits a few seconds at most, and the answer is kept until
   the machine restarts or the driver changes. */
CuVersion cu_driver_query(const CuContext *context, const char *library, GPtrArray *gpus);
