/* The CUDA libraries that a process has loaded, and where each comes from. */
#pragma once

#include "core/toolkit/inventory.h"

/* Any text but the path and the name may be NULL. */
typedef struct {
    char *path;
    char *name;              /* such as "cublas"; "driver" for libcuda */
    CuComponentId component; /* CU_COMPONENT_COUNT for any other */
    bool is_driver;
    bool deleted; /* or replaced, since it was loaded */
    bool foreign; /* the path is one of another file system, such as a container's */
    char *version;
    CuVersion release;        /* of CUDA, which may be only a major, or unknown */
    const CuToolkit *toolkit; /* belongs to the inventory */
    char *wheel;              /* such as "nvidia_cublas_cu12 12.4.5.8" */
    char *source; /* the toolkit's root, the wheel's site-packages, or else the file's folder; never NULL */
} CuProgramLibrary;

void cu_program_library_free(CuProgramLibrary *library);

/* Whether a mapped file is the driver or another of CUDA's libraries. */
bool cu_program_library_matches(const char *path);
/* PROCESS is the folder in /proc, through which a foreign file is reached. */
CuProgramLibrary *cu_program_library_identify(CuInventory *inventory, const char *process, const char *path,
                                              bool deleted, bool foreign);
/* Whether two libraries come from releases that NVIDIA does not support together. */
bool cu_program_libraries_clash(const CuProgramLibrary *left, const CuProgramLibrary *right);
