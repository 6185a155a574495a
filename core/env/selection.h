/* The selection: the scripts that new shells source. */
#pragma once

#include "core/env/shell.h"

/* Makes PLAN the selection. All the scripts change in one step. */
bool cu_selection_save(const CuContext *context, const CuEnvPlan *plan, GError **error);
/* Writes one script to PATH, for the shell that its extension names, and leaves the selection alone. */
bool cu_selection_write(const CuContext *context, const CuEnvPlan *plan, const char *path, GError **error);

/* The selection's script for a shell. */
char *cu_selection_path(const CuContext *context, const CuShell *shell);
/* The sentence that says what was selected and what to source: PATH, or with PATH NULL the selection. */
char *cu_selection_summary(const CuContext *context, const CuEnvPlan *plan, const char *path);
