/* The SPEC `auto`. */
#pragma once

#include "core/toolkit/driver.h"

typedef enum {
    CU_REFUSED_BY_MACHINE, /* the driver or a GPU cannot run it */
    CU_REFUSED_BY_TORCH,   /* torch was built for another major */
    CU_REFUSED_BY_GCC,     /* every installed gcc is too new for it */
    CU_REFUSED_BY_GLIBC,   /* its headers clash with the toolkit's */
} CuRefusalCause;

typedef struct {
    const CuToolkit *toolkit;
    CuRefusalCause cause;
} CuRefusal;

typedef struct {
    CuToolkit *chosen; /* NULL if none is allowed */
    GArray *refusals;  /* CuRefusal, for each candidate that would have been preferred */
    CuDriver *driver;
    CuVersion torch; /* the release that the active Python's torch was built for, or unknown */
    guint gcc;       /* the major of the gcc on PATH, where that refused one */
} CuAutomatic;

/* Chooses the best of the examined CANDIDATES that the driver, the GPUs, gcc and torch allow. */
CuAutomatic *cu_automatic_new(const CuContext *context, GPtrArray *candidates);
void cu_automatic_free(CuAutomatic *automatic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuAutomatic, cu_automatic_free)

/* The refusals in words, each on an indented line that starts with a line break. */
char *cu_automatic_describe_refusals(const CuAutomatic *automatic);
/* Adds to NOTES the sentences that tell a person why the chosen one was. */
void cu_automatic_explain(const CuAutomatic *automatic, GPtrArray *notes);
