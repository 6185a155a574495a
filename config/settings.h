/* Reads and changes cuenv.conf. */
#pragma once

#include "config/syntax.h"
#include "core/base/context.h"

/* Fills context->settings from the system's files and then the user's. An error names the file and line.
   If the user's file holds a password, others lose the right to read it. */
bool cu_settings_load(CuContext *context, GError **error);
/* The user's own file, which need not exist. */
char *cu_settings_path(const CuContext *context);

/* Changes one top-level setting in the user's file and leaves the rest of its text as it is. */
bool cu_settings_edit(const CuContext *context, CuEdit edit, const char *key, const char *value,
                      GError **error);

/* The names that `theme` takes, by CuTheme. */
extern const char *const cu_theme_names[];
