/* The comparison across toolkits. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/inventory.h"
#include "tui/render/page.h"

/* As many columns as fit, then the rest below. */
void cu_render_comparison(CuPage *page, const GPtrArray *toolkits, bool differences_only);
/* Only the columns that fit, from FIRST on. Gives the index after the last. */
guint cu_render_comparison_from(CuPage *page, const GPtrArray *toolkits, bool differences_only, guint first);
enum { CU_COMPARISON_HEADING_LINES = 3 };
json_t *cu_comparison_json(const GPtrArray *toolkits, bool differences_only);
