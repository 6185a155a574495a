/* What a program built in this shell would really use: for each library, the header that the compiler takes,
   the file that the linker takes and the one that the loader takes, when no flag says otherwise. */
#pragma once

#include "core/resolve/resolver.h"

typedef enum {
    CU_STAGE_COMPILE,
    CU_STAGE_LINK,
    CU_STAGE_LOAD,
    CU_STAGE_COUNT,
} CuStage;

typedef struct {
    char *path; /* NULL if the tool finds none, or only a placeholder */
    const CuToolkit *toolkit;
    CuSearchRule found_by;
    CuVersion version;
} CuUsedFile;

typedef enum {
    CU_USE_FINE,
    CU_USE_MIXED,      /* the stages EARLIER and LATER take files that do not go together */
    CU_USE_BORROWED,   /* BASE lacks the component, and another release's is taken without a word */
    CU_USE_UNLOADABLE, /* it links, but the loader will not find it */
} CuUseProblem;

typedef struct {
    CuComponentId id;
    CuUsedFile files[CU_STAGE_COUNT];
    char *soname; /* what the loader is asked for */
    CuStatus status;
    CuUseProblem problem;
    CuStage earlier;
    CuStage later;
    const CuToolkit *base; /* the toolkit whose runtime the program would link, or NULL */
} CuUse;

typedef enum {
    CU_COMPILER_NVCC,
    CU_COMPILER_CC,
    CU_COMPILER_COUNT,
} CuCompiler;

/* A CuUse for each library of which the compiler finds any file. Empty for nvcc if none is on PATH. */
GPtrArray *cu_usage_survey(CuInventory *inventory, CuCompiler compiler);
/* Those of them that would take parts of two releases: for nvcc, or with no nvcc on PATH for cc. */
GPtrArray *cu_usage_mismatches(CuInventory *inventory);
/* The first file that a use takes: its header, or else its library. */
const CuUsedFile *cu_use_first_file(const CuUse *use);

const char *cu_compiler_name(CuCompiler compiler);
const char *cu_stage_name(CuStage stage);
