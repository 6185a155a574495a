/* What the spelling of a name says: whose symbol, header or library it is. The tables explain each field. */
#pragma once

#include <stdbool.h>

/* A row of names.tsv. */
typedef struct {
    const char *prefix;
    const char *library;
    const char *header;
    bool sampled;
} CuFamily;

/* The family that a function, type or constant looks like, or NULL. */
const CuFamily *cu_family_of_name(const char *name);

/* A row of names_by_arch.tsv. */
typedef struct {
    const char *pattern;
    const char *first;
    bool dropped;
} CuArchName;

const CuArchName *cu_arch_name_find(const char *name);

/* A row of names_of_headers.tsv. */
typedef struct {
    const char *pattern;
    bool in_samples;
} CuHeaderName;

const CuHeaderName *cu_header_name_find(const char *header);

/* "cufft" for libcufft.so.11, libcufft_static.a and -lcufft alike. */
char *cu_library_stem(const char *name);
/* Whether a file name is one of the driver's libraries, which no toolkit provides. */
bool cu_is_driver_library(const char *name);
/* Whether it is the driver's or a toolkit's. */
bool cu_is_nvidia_library(const char *name);
