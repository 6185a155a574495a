/* What the shell hook does when it sees that the nearest pin, or the selection, has changed. */
#pragma once

#include "core/env/shell.h"
#include "core/toolkit/inventory.h"

/* The commands that bring the shell up to date. What the user should be told goes to NOTES. */
char *cu_hook_step(CuInventory *inventory, const CuShell *shell, GPtrArray *notes);

/* The commands that make an inherited switch whole again, for a shell whose start-up files have changed PATH.
   If its toolkit is gone, they undo the switch. */
char *cu_hook_renew(CuInventory *inventory, const CuShell *shell, GPtrArray *notes);
