/* What is known of one GPU package. */
#pragma once

#include "core/base/finding.h"
#include "core/link/search_rule.h"

/* From the best to the worst. Without a driver, "works" says that the package and its libraries load. */
typedef enum {
    CU_VERDICT_WORKS,
    CU_VERDICT_CPU_ONLY,
    CU_VERDICT_BROKEN,
    CU_VERDICT_UNKNOWN,
} CuPackageVerdict;

typedef enum {
    CU_ABI_UNKNOWN,
    CU_ABI_OLD,
    CU_ABI_CXX11,
} CuCxxAbi;

/* A library that a package needs: one of NVIDIA's or torch's, or any other that is missing or at fault. */
typedef struct {
    char *soname;
    char *path; /* the file that it would get, or NULL if it lacks the library */
    CuSearchRule found_by;
    char *wheel_path; /* the copy in the environment's wheels that suits the package, or NULL */
    bool optional;    /* only some features use it */
    bool is_wrong;    /* PATH is a copy that does not serve the package */
} CuNeed;

typedef struct {
    char *name; /* of its distribution, such as onnxruntime-gpu */
    char *version;
    char *module; /* the top-level name whose import loads its libraries, such as onnxruntime */
    struct {
        CuVersion cuda; /* only a major where the files say no more */
        CuVersion cudnn;
        CuVersion torch;
        CuCxxAbi abi;
    } built_for;
    GPtrArray *architectures; /* such as "sm_90" and "compute_90" */
    guint fat_binaries;
    guint fat_binaries_unserved; /* those with no code for a GPU of this machine */
    GPtrArray *needs;            /* CuNeed, each before the libraries that it needs itself */
    bool after_torch;            /* it imports torch before it loads its own libraries */
    bool compiles;               /* it builds code with the toolkit's nvcc when it runs */
    CuPackageVerdict verdict;
    GPtrArray *findings; /* those of the report that concern it */
} CuGpuPackage;
