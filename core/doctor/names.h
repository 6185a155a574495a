/* What a name's spelling says: whose symbol or header it is, and which releases have a soname. */
#pragma once

#include "core/base/version.h"

typedef struct {
    char prefix[24];
    char library[16]; /* "cufft" for libcufft.so; "cuda" is the driver's */
    char header[16];  /* the start of its headers' names */
    bool sampled;     /* the history has all of its names, so one that only looks like them is not CUDA's */
} CuFamily;

/* The family that a function, type or constant looks like, or NULL. */
const CuFamily *cu_family_of_name(const char *name);
/* The family whose headers are named like this one, or NULL. */
const CuFamily *cu_family_of_header(const char *header);

/* "cufft" for libcufft.so.11, libcufft_static.a and -lcufft alike. */
char *cu_library_stem(const char *name);
/* Whether a file name is one of the driver's libraries, which no toolkit provides. */
bool cu_is_driver_library(const char *name);
/* Whether it is the driver's or a toolkit's. */
bool cu_is_nvidia_library(const char *name);

typedef struct {
    CuVersion first;
    CuVersion last; /* unknown while it is current */
} CuReleaseRange;

/* The releases whose library has this soname. Both ends are unknown if the soname is. */
CuReleaseRange cu_soname_releases(const char *soname);
/* Such as "CUDA 11.0 to 11.8". */
char *cu_release_range_text(CuReleaseRange range);
bool cu_release_range_has(CuReleaseRange range, CuVersion release);

/* The first release that writes and reads this version of PTX, or unknown. */
CuVersion cu_ptx_release(CuVersion ptx);
/* The releases that compile for sm_ARCH. SUFFIX is 'a', 'f' or '\0'. */
CuReleaseRange cu_arch_releases(guint arch, char suffix);
