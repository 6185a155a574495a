/* What this shell would really use: the header that a compiler takes, the library that the linker takes and
   the one that the loader takes, when no flag says otherwise. */
#pragma once

#include "core/toolkit/inventory.h"

typedef enum {
    CU_STAGE_COMPILE,
    CU_STAGE_LINK,
    CU_STAGE_LOAD,
    CU_STAGE_COUNT,
} CuStage;

typedef struct {
    char *path; /* NULL if the tool finds none */
    const char *rule;
    CuVersion version;
    const CuToolkit *toolkit; /* NULL if it belongs to none */
} CuUsedFile;

typedef struct {
    CuComponentId id;
    CuUsedFile files[CU_STAGE_COUNT];
    char *soname; /* what the loader is asked for */
    CuStatus status;
    char *note;
} CuUse;

typedef enum {
    CU_COMPILER_NVCC,
    CU_COMPILER_CC,
    CU_COMPILER_COUNT,
} CuCompiler;

/* A CuUse for each library of which the compiler finds any file. Empty for nvcc if none is on PATH. */
GPtrArray *cu_usage_survey(CuInventory *inventory, CuCompiler compiler);
const char *cu_compiler_name(CuCompiler compiler);
const char *cu_stage_name(CuStage stage);
