/* The cuenv that saved scripts call. */
#pragma once

#include "core/base/context.h"

/* The path to write into anything that outlives this process: a script, a root, a module, a hook.
   It is a copy of this program in the data folder, brought up to date once in each process, so it still works
   after cuenv is moved, upgraded or deleted. Where no copy can be kept or run, it is the program's own path.
 */
char *cu_kept_program(const CuContext *context);
