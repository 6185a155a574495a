/* A binary's symbols and their versions. */
#pragma once

#include "core/link/binary.h"

/* Whether it defines NAME for others to use, in VERSION unless that is NULL. */
bool cu_binary_defines(const CuBinary *binary, const char *name, const char *version);
/* Whether the loader accepts it for one who asks for VERSION. A library with no versions passes. */
bool cu_binary_has_version(const CuBinary *binary, const char *version);
/* A CuImport for each undefined symbol that is not weak. */
GArray *cu_binary_imports(const CuBinary *binary);
bool cu_binary_uses(const CuBinary *binary, const char *name);
/* A CuImport, with no name, for each version that it asks of another file. */
GArray *cu_binary_versions_needed(const CuBinary *binary);
