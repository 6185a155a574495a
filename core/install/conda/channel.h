/* Where a conda channel is, as the user's own conda client has it configured. */
#pragma once

#include "core/install/source.h"

/* Sets the query's origin from --channel, RECORDED, the settings, the client or the public mirror. */
bool cu_conda_locate(CuQuery *query, const char *recorded, GError **error);
