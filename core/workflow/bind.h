/* Binding a Python environment to a toolkit. Nothing in the environment is run. */
#pragma once

#include "core/python/binding.h"
#include "core/python/environment.h"

/* Binds ENV to the toolkit that SPEC names. With SPEC NULL it takes the nearest pin, else the toolkit that is
   bound already, else one that suits the packages. Remarks on the choice go to NOTES. */
CuBinding *cu_bind(const CuContext *context, const CuPythonEnv *env, const char *spec, GPtrArray *notes,
                   GError **error);
