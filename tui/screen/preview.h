/* The list of toolkits as it was last seen, which is painted while the machine is being read. It is kept in
   the cache, and nothing ever acts on it. */
#pragma once

#include "core/toolkit/machine.h"
#include "tui/screen/geometry.h"

void cu_preview_save(const CuMachine *machine, int columns);
void cu_preview_draw(const CuContext *context, CuRect area);
