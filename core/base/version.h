/* Dotted numbers, such as 12.6 or 11.3.0.4. A version with no parts is unknown. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { CU_VERSION_PARTS = 5 };

typedef struct {
    guint part[CU_VERSION_PARTS];
    guint count;
} CuVersion;

/* Returned by value, so that cu_version_text(version).text can be an argument. */
typedef struct {
    char text[CU_VERSION_PARTS * 11];
} CuVersionText;

/* The version that TEXT starts with. END, if given, is set to what follows it. */
CuVersion cu_version_scan(const char *text, const char **end);
/* All of TEXT as a version, or unknown. */
CuVersion cu_version_parse(const char *text);
/* A CUDA release as people type it: 12.6, cuda-12.6, v12.6, cu126. Unknown for anything else. */
CuVersion cu_version_parse_release(const char *text);
/* From the form of CUDART_VERSION: 12060 is 12.6. */
CuVersion cu_version_from_cuda(guint number);

/* The first COUNT parts. */
CuVersion cu_version_cut(CuVersion version, guint count);
/* Major and minor: the release series that a version belongs to. */
CuVersion cu_version_series(CuVersion version);
/* Orders versions, with missing parts as 0. */
int cu_version_compare(CuVersion left, CuVersion right);
/* Whether VERSION starts with all of PREFIX, which is known: 12.1 does not start 12.10. */
bool cu_version_starts_with(CuVersion version, CuVersion prefix);
/* Whether both are known and differ in a part that both have. */
bool cu_version_conflicts(CuVersion left, CuVersion right);
/* "unknown" for an unknown version. */
CuVersionText cu_version_text(CuVersion version);
