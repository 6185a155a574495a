/* Reads the versions of one component's files, and judges whether they agree. Nothing is executed. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The real program behind PATH: through links, and through wrapper scripts that `exec` a literal path. */
char *cu_program_follow(const char *path);
/* The version that nvcc or ptxas holds in its own text. */
CuVersion cu_program_version(const CuContext *context, const char *path);
/* The version that a component's header states. */
CuVersion cu_header_version(CuComponentId id, const char *path);
/* The version in the name of the file that PATH leads to: only a major, for a wheel's library. */
CuVersion cu_library_version(const char *path);

/* A toolkit's shared library for a component, or NULL. */
char *cu_part_find_library(const CuToolkit *toolkit, CuComponentId id);
/* The version of that library, from its name or else from its wheel's. */
CuVersion cu_part_library_version(const CuToolkit *toolkit, CuComponentId id, const char *path);

/* Fills toolkit->parts[ID]. */
void cu_part_read(const CuContext *context, CuToolkit *toolkit, CuComponentId id);
/* How a header's version and a library's relate, when both files exist. */
CuStatus cu_part_compare(CuComponentId id, CuVersion header, CuVersion library);
