/* The parts of CUDA that can be installed, and the files of each. offers.tsv explains each field. */
#pragma once

#include <stdbool.h>

typedef enum {
    CU_PROFILE_MINIMAL,
    CU_PROFILE_DEFAULT,
    CU_PROFILE_FULL,
    CU_PROFILE_NONE,
} CuProfile;

typedef enum {
    CU_FIT_RELEASE,
    CU_FIT_MAJOR,
    CU_FIT_ANY,
    CU_FIT_HOST,
} CuFit;

typedef struct {
    const char *name;
    const char *with; /* what to pass to --with; NULL if cuenv cannot install it */
    CuProfile profile;
    const char *summary;
    CuFit fit;
    bool in_cudatoolkit;
    const char *conda; /* NULL in a row that only names files */
    const char *nvidia;
    const char *const *headers;
    const char *const *libraries;
    const char *const *programs;
} CuOffer;

/* Ends with a row that has no name. */
extern const CuOffer cu_offers[];

typedef enum {
    CU_OFFERED_HEADER,
    CU_OFFERED_LIBRARY,
    CU_OFFERED_PROGRAM,
    CU_OFFERED_KINDS,
} CuOfferedKind;

/* The row that has a file of this name, or NULL. A header is named as in an #include: cub/cub.cuh. */
const CuOffer *cu_offer_of_file(CuOfferedKind kind, const char *name);
/* Whether a row has a file of this name, and neither the driver nor another vendor supplies one. */
bool cu_offer_is_sole_supplier(CuOfferedKind kind, const char *name);
