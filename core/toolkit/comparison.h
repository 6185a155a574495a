/* Several toolkits side by side. */
#pragma once

#include "core/toolkit/toolkit.h"

typedef struct {
    char *text;      /* NULL if the toolkit lacks it, or it is not known */
    CuStatus status; /* of a component inside its toolkit */
} CuComparedValue;

typedef struct {
    const char *name;
    const char *title;
    bool differs;
    guint count;
    CuComparedValue values[]; /* one for each toolkit */
} CuComparisonRow;

/* A CuComparisonRow for each component and limit that any of the examined TOOLKITS has. */
GPtrArray *cu_comparison_new(const GPtrArray *toolkits);

/* Such as "sm_50-90" and "525.60.13". NULL if not known. */
char *cu_toolkit_architectures(const CuToolkit *toolkit);
char *cu_toolkit_least_driver(const CuToolkit *toolkit);
