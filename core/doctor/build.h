/* Build folders: what CMake, Meson and setuptools remember from an earlier run. */
#pragma once

#include "core/doctor/diagnosis.h"

/* The CMakeCache.txt of the build that the log is of, or that the case's folder holds. Else NULL. */
const char *cu_build_cache(CuDiagnosis *c);
/* The nvcc in the cache of a build that the log shows CMake's makefiles running, or NULL. */
const char *cu_build_compiler(CuDiagnosis *c);
/* The link or compile command of the CMake target that failed, from link.txt or flags.make. Else NULL. */
CuInvocation *cu_build_failed_command(CuDiagnosis *c, bool links);

/* A file of a toolkit that a build folder names. */
typedef struct {
    const char *record; /* the file that names it */
    const char *path;
} CuRemembered;

/* A CuRemembered for each distinct such path in the build folders at and below FOLDER. */
GArray *cu_build_remembered(CuDiagnosis *c, const char *folder);
/* The command that makes the build of RECORD forget. */
const char *cu_build_reset_command(CuDiagnosis *c, const char *record);
