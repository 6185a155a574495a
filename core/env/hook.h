/* What the shell hook does when it sees that the nearest pin, or the selection, has changed. */
#pragma once

#include "core/env/shell.h"
#include "core/toolkit/inventory.h"

/* The hook sets this for the cuenv that it runs. A selection creates the file that it names. */
#define CU_NOTICE_VARIABLE "_CUENV_NOTICE"

/* The commands that bring the shell up to date. What the user should be told goes to NOTES. */
char *cu_hook_step(CuInventory *inventory, const CuShell *shell, GPtrArray *notes);
