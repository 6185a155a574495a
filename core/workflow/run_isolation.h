/* pip and uv build each package in a fresh environment, which gets the newest torch and not the user's. What
   is built there then fails to import, or does not build at all. */
#pragma once

#include "core/python/environment.h"

/* The warning for a COMMAND that may build so while PYTHON has a torch, or NULL. */
char *cu_run_isolation_warning(const CuContext *context, const CuPythonEnv *python,
                               const char *const *command);
