/* The components whose versions cuenv compares. components.tsv explains each field. */
#pragma once

#include <stdbool.h>

typedef enum {
#include "core/facts/components.ids"
    CU_COMPONENT_COUNT,
} CuComponentId;

typedef enum {
    CU_MACRO_NONE,
    CU_MACRO_PARTS,
    CU_MACRO_CUDA,
    CU_MACRO_THRUST,
    CU_MACRO_SUFFIX,
    CU_MACRO_API,
} CuMacroForm;

typedef enum {
    CU_TIE_NONE,
    CU_TIE_SERIES,
    CU_TIE_RELEASE,
} CuTie;

typedef struct {
    const char *name;
    const char *title;
    const char *offer;
    const char *program;
    const char *library;
    const char *const *headers;
    const char *macro;
    CuMacroForm form;
    CuTie tie;
    const char *wheel;
    bool may_be_newer;
} CuComponent;

const CuComponent *cu_component(CuComponentId id);
/* The component whose shared library or archive has this file name, or CU_COMPONENT_COUNT. */
CuComponentId cu_component_of_library(const char *file_name);

/* Whether a file name is one that only CUDA has, by offers.tsv. They pick CUDA out of folders that hold other
   software too. The driver's own libraries do not count. */
bool cu_is_cuda_program(const char *name);
bool cu_is_cuda_library(const char *name);
bool cu_is_cuda_header(const char *name);
