/* The shell integration: the hook, with completions. */
#pragma once

#include "core/base/context.h"

/* The text for bash, zsh or fish to evaluate. */
char *cu_integration_script(const CuContext *context, const char *shell_name, GError **error);
