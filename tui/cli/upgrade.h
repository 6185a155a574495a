/* Brings what an earlier cuenv saved up to date. */
#pragma once

#include "core/base/context.h"

/* Writes the selection's scripts again if they are of an earlier format. Every command starts with this.
   Where it cannot be done, as in a read-only home, the old scripts stay and the command goes on. */
void cu_upgrade_selection(const CuContext *context);
