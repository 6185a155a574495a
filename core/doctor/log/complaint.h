/* Reads a line that is in no known wording, by what it complains about. */
#pragma once

#include "core/facts/causes.h"

/* The cause that LINE hints at, or CU_CAUSE_COUNT. */
CuCauseId cu_complaint_read(const char *line);
