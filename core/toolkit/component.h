/* The parts of a toolkit that cuenv compares, and the names by which CUDA's files are known. */
#pragma once

#include <stdbool.h>

typedef enum {
    CU_NVCC,
    CU_PTXAS,
    CU_CUDART,
    CU_CUBLAS,
    CU_CUBLASLT,
    CU_CUFFT,
    CU_CURAND,
    CU_CUSPARSE,
    CU_CUSOLVER,
    CU_NVRTC,
    CU_NVJITLINK,
    CU_NPP,
    CU_CUPTI,
    CU_CCCL,
    CU_CUDNN,
    CU_NCCL,
    CU_COMPONENT_COUNT,
} CuComponentId;

/* How a header states its version. */
typedef enum {
    CU_MACRO_NONE,
    CU_MACRO_PARTS,  /* PREFIX_MAJOR, _MINOR, _PATCH or _PATCHLEVEL, _BUILD */
    CU_MACRO_CUDA,   /* 12060 */
    CU_MACRO_THRUST, /* 200500 */
    CU_MACRO_SUFFIX, /* a name that ends in _12_6 */
    CU_MACRO_API,    /* an interface number, which no library name can be compared with */
} CuMacroForm;

/* How a component's version relates to the CUDA release. */
typedef enum {
    CU_TIE_NONE,    /* released apart, or not in the table of releases */
    CU_TIE_SERIES,  /* its major and minor are the release's */
    CU_TIE_RELEASE, /* it has its own numbers, which the table of releases maps */
} CuTie;

typedef struct {
    const char *name;       /* in JSON and on the command line */
    const char *title;      /* as NVIDIA writes it */
    const char *program;    /* for a tool */
    const char *library;    /* for a library: "cufft" stands for libcufft.so and -lcufft */
    const char *headers[2]; /* the first that exists holds the version */
    const char *macro;
    CuMacroForm form;
    CuTie tie;
    const char *wheel; /* the name of its PyPI package, without nvidia_ and _cu12 */
    bool may_be_newer; /* NVIDIA supports a later copy of the same major with any toolkit */
} CuComponent;

const CuComponent *cu_component(CuComponentId id);
/* The component whose shared library or archive has this file name, or CU_COMPONENT_COUNT. */
CuComponentId cu_component_of_library(const char *file_name);

/* Whether a file name is one of CUDA's. They pick CUDA out of folders that hold other software too. The
   driver's own library is not one. */
bool cu_is_cuda_program(const char *name);
bool cu_is_cuda_library(const char *name);
bool cu_is_cuda_header(const char *name);
