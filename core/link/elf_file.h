/* A file opened with libelf, for the readers in this folder. */
#pragma once

#include "core/base/files.h"

#include <gelf.h>

typedef struct {
    CuFd fd;
    Elf *elf;
    guint64 size;
} CuElfFile;

/* FILE must start with fd -1, and be cleared whether or not this succeeds. */
bool cu_elf_file_open(CuElfFile *file, const char *path, Elf_Cmd mode, GError **error);
void cu_elf_file_clear(CuElfFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuElfFile, cu_elf_file_clear)

/* Whether ELF, a file or an archive's member of SIZE bytes, is a whole ELF file. An error calls it NAME. */
bool cu_elf_check(Elf *elf, guint64 size, const char *name, GError **error);
