/* A toolkit's plan in other tools' formats. */
#pragma once

#include "core/env/plan.h"
#include "core/toolkit/inventory.h"

#define CU_EXPORT_FORMATS "lmod|modulefile|cmake|github|envrc|dockerfile|clangd"

typedef struct CuExportFormat CuExportFormat;

const CuExportFormat *cu_export_find(const char *name, GError **error);
/* The text for an examined toolkit, whose standard root is made in ROOTS (NULL for the user's own). */
char *cu_export_text(const CuContext *context, const CuExportFormat *format, const CuToolkit *toolkit,
                     const char *roots, GError **error);

/* Writes FOLDER/modules/cuda/VERSION for the best of the examined TOOLKITS of each version, with their
   standard roots in FOLDER/roots, and gives the paths written. Why one was left out goes to NOTES. Without
   FORCE, nothing is written if a module of someone else's is in the way. */
GPtrArray *cu_export_tree(const CuContext *context, const CuExportFormat *format, GPtrArray *toolkits,
                          const char *folder, bool force, GPtrArray *notes, GError **error);
