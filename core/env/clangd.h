/* The .clangd file with which an editor parses CUDA sources under a toolkit. */
#pragma once

#include "core/env/steps.h"
#include "core/toolkit/toolkit.h"

/* A CuExportWriter. */
void cu_clangd_write(GString *text, const CuContext *context, const CuToolkit *toolkit,
                     const CuEnvPlan *plan);
