/* Errors, warnings and notes: all that is not a result. */
#pragma once

#include <glib.h>

/* A message, of one or more lines, on standard error. The secrets of any URL in it are hidden. */
void cu_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void cu_say_all(const GPtrArray *messages);
