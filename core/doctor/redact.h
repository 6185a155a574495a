/* Takes what identifies a person or a machine out of a report. */
#pragma once

#include "core/base/context.h"

/* TEXT with the home folder as ~, and the names of the user and the host as USER and HOST. */
char *cu_redact(const CuContext *context, const char *text);
