/* Where Poetry and pyenv keep the Python that a folder uses. Neither tool is run. */
#pragma once

#include "core/base/context.h"

/* The environment that Poetry keeps for PROJECT in its cache, or NULL. */
char *cu_poetry_prefix(const CuContext *context, const char *project);
/* Whether PREFIX has the name that Poetry gives to an environment of PROJECT. */
bool cu_poetry_owns(const char *project, const char *prefix);
/* The interpreter that PROGRAM would start in the current folder, if it is a shim of pyenv. Else NULL. */
char *cu_pyenv_interpreter(const CuContext *context, const char *program);
