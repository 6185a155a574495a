/* A plan of fixes, before and after it is carried out. */
#pragma once

#include "core/workflow/fix.h"
#include "tui/render/page.h"

/* What cuenv will do, with each download's size and licence, and then what is left to the user. */
void cu_render_fix_plan(CuPage *page, const CuFixPlan *plan);
/* How each of cuenv's own steps ended, and what this shell must still do to take up a selection. */
void cu_render_fix_outcome(CuPage *page, const CuFixPlan *plan);
/* The steps, each with its state. */
json_t *cu_fix_plan_json(const CuFixPlan *plan);
