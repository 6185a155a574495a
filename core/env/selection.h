/* The selection: the scripts that new shells source. */
#pragma once

#include "core/env/shell.h"

/* The hook sets this for the cuenv that it runs. A selection creates the file that it names. */
#define CU_NOTICE_VARIABLE "_CUENV_NOTICE"

/* The selection's script for a shell. */
char *cu_selection_path(const CuContext *context, const CuShell *shell);
/* Makes PLAN the selection. All the scripts change in one step. */
bool cu_selection_save(const CuContext *context, const CuEnvPlan *plan, GError **error);
/* Writes one script to PATH, for the shell that its extension names, and leaves the selection alone. Only
   with FORCE does it replace a file that cuenv did not write. */
bool cu_selection_write(const CuContext *context, const CuEnvPlan *plan, const char *path, bool force,
                        GError **error);

/* Whether an earlier cuenv saved the selection, in a format that this one would write differently. */
bool cu_selection_is_outdated(const CuContext *context);
/* Writes the selection's scripts again for the same toolkit. No open shell is switched. */
bool cu_selection_upgrade(const CuContext *context, GError **error);
