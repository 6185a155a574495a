/* A program, shared library, object or static archive: what it needs and what it defines. Never run. */
#pragma once

#include "core/link/elf_file.h"

typedef enum {
    CU_BINARY_PROGRAM,
    CU_BINARY_LIBRARY,
    CU_BINARY_OBJECT,
    CU_BINARY_ARCHIVE,
} CuBinaryKind;

/* A symbol that a binary cannot do without. */
typedef struct {
    const char *name;
    const char *version; /* NULL if any will do */
    const char *file;    /* the soname that had that version at link time */
} CuImport;

typedef struct {
    guint64 offset;
    guint64 size;
} CuExtent;

/* The sections that hold symbols. */
typedef enum {
    CU_TABLE_SYMBOLS,
    CU_TABLE_HASH,
    CU_TABLE_VERSIONS,
    CU_TABLE_VERSIONS_NEEDED,
    CU_TABLE_VERSIONS_DEFINED,
    CU_TABLE_DYNAMIC,
    CU_TABLE_COUNT,
} CuSymbolTable;

typedef struct {
    Elf_Data *data; /* NULL if the file has none */
    size_t strings; /* the section with its names */
} CuSection;

/* Its strings last as long as it does. */
typedef struct {
    char *path;
    CuBinaryKind kind;
    bool native; /* made for this processor */
    const char *soname;
    const char *rpath;
    const char *runpath;
    bool skips_system_folders;
    bool has_code;        /* a link-time stub has next to none */
    GPtrArray *needed;    /* sonames */
    GArray *fat_binaries; /* CuExtent */

    CuElfFile file;
    CuSection tables[CU_TABLE_COUNT];
    GHashTable *defined;  /* for objects and archives */
    GPtrArray *undefined; /* likewise */
    GStringChunk *names;
} CuBinary;

CuBinary *cu_binary_open(const char *path, GError **error);
void cu_binary_free(CuBinary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuBinary, cu_binary_free)

const char *cu_binary_kind_name(CuBinaryKind kind);
/* Whether the loader deals with it: a program or a shared library. */
bool cu_binary_is_loadable(const CuBinary *binary);
