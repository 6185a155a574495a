/* A fix, shown over the view that asked for it: its plan, the question, its progress and the new check. */
#pragma once

#include "tui/screen/app.h"

/* Why no fix for FINDINGS can start now, or NULL. */
const char *cu_fix_view_why_not(CuApp *app, const GPtrArray *findings);
/* FOLDER, which may be NULL for here, is what is checked again. COMMAND is the one that does the same. */
void cu_fix_view_open(CuApp *app, const GPtrArray *findings, const char *folder, const char *command);
