/* Turns a log, as it was saved or pasted, back into the lines that the tools wrote, in constant memory. */
#pragma once

#include "core/base/error.h"

/* A line is followed by this many readable bytes, the first of them NUL. */
enum { CU_LINE_PADDING = 8 };

/* Gets a line without colour codes, control characters or curly quotes. False asks for its pieces. */
typedef bool (*CuLineHandler)(const char *line, size_t length, void *data);

/* Reads FD to its end. Lines that a terminal, a mailer, CMake or a backslash wrapped are joined again. */
bool cu_lines_read(int fd, CuLineHandler handler, void *data, GError **error);
