/* What cuenv says of a selection and of a switch. */
#pragma once

#include "core/env/plan.h"

/* What was selected, then GAP, then what to source: the script at PATH, or with PATH NULL the selection. */
char *cu_render_selected(const CuContext *context, const CuEnvPlan *plan, const char *path, const char *gap);

/* Adds to NOTES a sentence for each of the FOLDERS that a switch took off the list NAME. */
void cu_render_taken_off(GPtrArray *notes, const char *name, const GPtrArray *folders);
/* Those sentences for every list, in a switch from the environment BEFORE to AFTER. */
GPtrArray *cu_render_all_taken_off(GStrv before, GStrv after);
