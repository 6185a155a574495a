/* The writer of each export format. */
#pragma once

#include "core/env/plan.h"

typedef void (*CuExportWriter)(GString *text, const CuContext *context, const CuToolkit *toolkit,
                               const CuEnvPlan *plan);

struct CuExportFormat {
    const char *name;
    const char *module_suffix; /* NULL if it is not a module */
    CuExportWriter write;
};

/* Ends with an empty one. */
extern const struct CuExportFormat cu_export_formats[];
