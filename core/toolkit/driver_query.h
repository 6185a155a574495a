/* Asks the driver itself, through the GPU worker, for what files do not tell. */
#pragma once

#include "core/toolkit/driver.h"

/* Adds to DRIVER what its library reports: the CUDA version and the GPUs. It waits a few seconds at most, and
   the answer is kept until the machine restarts or the driver changes. */
void cu_driver_query(const CuContext *context, CuDriver *driver);
