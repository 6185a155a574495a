/* ELF files, through libelf. */
#pragma once

#include "core/base/error.h"

/* The soname of a shared library, or "" if it has none. NULL if the file is not a whole ELF file. */
char *cu_elf_soname(const char *path, GError **error);

/* What follows the first MARKER in a file's constant strings, up to the end of the line, or NULL. */
char *cu_elf_find_text(const char *path, const char *marker);
