/* When each of CUDA's names and headers came and left. */
#pragma once

#include "core/base/version.h"

/* Not every release was sampled, so each end is a pair. A version that is not known has no parts. */
typedef struct {
    char header[48];  /* the one that declares the name */
    CuVersion before; /* the newest release known to lack it, before it came */
    CuVersion first;
    CuVersion last;
    CuVersion after; /* the first release known to lack it again */
    bool is_unsure;  /* no source bears these releases out */
} CuLifetime;

typedef struct CuHistory CuHistory;

CuHistory *cu_history_load(void);
void cu_history_free(CuHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuHistory, cu_history_free)

/* NAME is an identifier, a member as "cudaDeviceProp.clockRate", or a header as "<cuda.h>". NULL if unknown.
 */
const CuLifetime *cu_history_find(const CuHistory *history, const char *name);
/* The same for a header's name as it is included. */
const CuLifetime *cu_history_find_header(const CuHistory *history, const char *header);

/* Whether RELEASE is known to lack the name. */
bool cu_lifetime_excludes(const CuLifetime *lifetime, CuVersion release);
/* Whether some known release lacks it. LIFETIME may be NULL. */
bool cu_lifetime_is_bounded(const CuLifetime *lifetime);
/* Such as "came in CUDA 12.0 and left in CUDA 13.0 (12.9 still has it)". */
char *cu_lifetime_describe(const CuLifetime *lifetime);
/* The release to install for the name: the one that has it nearest to NEAR, which may be unknown. */
CuVersion cu_lifetime_nearest(const CuLifetime *lifetime, CuVersion near);
