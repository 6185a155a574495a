/* One CUDA install, whatever its layout: the folders that make it up, and what was read from them. */
#pragma once

#include "core/base/context.h"
#include "core/base/version.h"
#include "core/facts/components.h"

/* A toolkit that cuenv installed has this file below its root. */
#define CU_INSTALL_RECORD ".cuenv/install.json"
/* Such a toolkit keeps its own host compiler, if it has one, in this folder, and nvcc runs it by this name.
 */
#define CU_HOST_FOLDER "host"
#define CU_HOST_COMPILER CU_HOST_FOLDER "/nvcc-g++"
/* A standard root has this link to the install that it presents. */
#define CU_ROOT_SOURCE ".cuenv/source"

typedef enum {
    CU_ORIGIN_CUENV,
    CU_ORIGIN_SYSTEM,
    CU_ORIGIN_DEBIAN,
    CU_ORIGIN_HPC_SDK,
    CU_ORIGIN_CONDA,
    CU_ORIGIN_PIP,
    CU_ORIGIN_SPACK,
    CU_ORIGIN_EASYBUILD,
    CU_ORIGIN_NIX,
    CU_ORIGIN_JETSON,
    CU_ORIGIN_CUSTOM,
} CuOrigin;

/* How a toolkit came to be listed, from the least trusted to the most. */
typedef enum {
    CU_TRUST_LOCAL, /* only through the current folder */
    CU_TRUST_FOUND,
    CU_TRUST_NAMED, /* by the user */
} CuTrust;

typedef enum {
    CU_FOLDER_BIN,
    CU_FOLDER_INCLUDE,
    CU_FOLDER_LIB,
    CU_FOLDER_NVVM,      /* holds cicc, or nvvm's bin, include and lib64 */
    CU_FOLDER_LIBDEVICE, /* may hold libdevice*.bc */
    CU_FOLDER_KINDS,
} CuFolderKind;

typedef struct {
    char *path;       /* real, for programs, headers and libraries */
    bool shared;      /* other software's files are here too */
    GPtrArray *names; /* read on demand: use cu_folder_names */
} CuFolder;

typedef enum {
    CU_STATUS_ABSENT,
    CU_STATUS_OK,
    CU_STATUS_MISMATCH,
    CU_STATUS_HEADER_ONLY,
    CU_STATUS_LIBRARY_ONLY,
    CU_STATUS_UNKNOWN,
} CuStatus;

/* One component as a toolkit has it. For a tool, the library fields describe the program. A path is NULL
   where the file is absent. */
typedef struct {
    char *header_path;
    CuVersion header;
    char *library_path;
    CuVersion library;
    char *soname;
    char *archive_path;
    char *stub_path;
    CuStatus status;
    char *note;   /* why the status is a mismatch or unknown */
    bool damaged; /* the library cannot be loaded */
} CuPart;

typedef struct {
    char *id;
    char *root;
    CuOrigin origin;
    CuTrust trust;
    GPtrArray *folders[CU_FOLDER_KINDS]; /* CuFolder, in order of rank */
    char *site_packages;                 /* for wheels */
    GPtrArray *problems;                 /* sentences on what is broken */

    /* Set by cu_toolkit_identify. */
    CuVersion version;
    const char *version_source;
    char *nvcc; /* the real program, behind any wrapper */
    bool can_compile;

    /* Set by cu_toolkit_examine, which may also add the version's third part. */
    bool examined;
    CuPart parts[CU_COMPONENT_COUNT];
    guint gcc_max; /* the newest major that it accepts; 0 if not known */
    guint clang_max;
} CuToolkit;

CuToolkit *cu_toolkit_new(CuOrigin origin, const char *root);
void cu_toolkit_free(CuToolkit *toolkit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuToolkit, cu_toolkit_free)

/* Adds BASE/RELATIVE if it is a folder that the toolkit does not have yet. */
void cu_toolkit_add_folder(CuToolkit *toolkit, CuFolderKind kind, const char *base, const char *relative,
                           bool shared);
/* The first NAME in the folders of one kind, a dangling link included, or NULL. */
char *cu_toolkit_find(const CuToolkit *toolkit, CuFolderKind kind, const char *name);
bool cu_toolkit_has(const CuToolkit *toolkit, CuFolderKind kind, const char *name);
/* The paths of one kind of folder. */
GPtrArray *cu_toolkit_paths(const CuToolkit *toolkit, CuFolderKind kind);
/* Whether there is nothing to use: the root is a dangling link, say. The first problem says why. */
bool cu_toolkit_is_broken(const CuToolkit *toolkit);
/* Such as "CUDA 12.6.3 (conda-1a2b3c4d)". */
char *cu_toolkit_describe(const CuToolkit *toolkit);

/* The names of CUDA's files in a folder. */
const GPtrArray *cu_folder_names(CuFolder *folder, CuFolderKind kind);

/* The more exact of its two versions. */
CuVersion cu_part_version(const CuPart *part);
/* That version, or "HEADER/LIBRARY" where they conflict. NULL if it is absent. */
char *cu_part_describe(const CuPart *part);
void cu_part_clear(CuPart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuPart, cu_part_clear)

const char *cu_origin_name(CuOrigin origin);
const char *cu_status_name(CuStatus status);
