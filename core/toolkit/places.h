/* The places where a toolkit may be. */
#pragma once

#include "core/toolkit/toolkit.h"

typedef enum {
    CU_PLACE_POSSIBLE, /* passed over in silence unless a toolkit is there */
    CU_PLACE_EXPECTED, /* listed as broken if it exists but cannot be read */
} CuPlaceKind;

/* Looks at one folder. Gives whether it is, or is part of, a toolkit. */
typedef bool (*CuPlaceVisitor)(const char *path, CuTrust trust, CuPlaceKind kind, void *data);

/* Visits every place that the settings, the environment and the usual installers point to. */
void cu_places_visit(const CuContext *context, CuPlaceVisitor visit, void *data);
/* Visits a folder that the user named: a toolkit, or a folder or Python environment that holds some. */
void cu_places_visit_named(const CuContext *context, const char *path, CuTrust trust, CuPlaceVisitor visit,
                           void *data);
