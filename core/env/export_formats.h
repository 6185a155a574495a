/* The writer of each export format. */
#pragma once

#include "core/env/plan.h"

/* How cuenv's modules begin, by which it knows its own. */
#define CU_LMOD_START "-- Written by cuenv."
#define CU_MODULEFILE_START "#%Module1.0\n# Written by cuenv."

typedef void (*CuExportWriter)(GString *text, const CuContext *context, const CuToolkit *toolkit,
                               const CuEnvPlan *plan);

struct CuExportFormat {
    const char *name;
    const char *module_suffix; /* NULL if it is not a module */
    CuExportWriter write;
};

/* Ends with an empty one. */
extern const struct CuExportFormat cu_export_formats[];
