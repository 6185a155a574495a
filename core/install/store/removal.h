/* Deletes what cuenv put into an install, and nothing else. It needs no free space. */
#pragma once

#include "core/base/error.h"

/* Without FORCE, refuses an install whose record or lists are damaged. Adds the bytes that it frees to FREED,
   and the files that stay to KEPT. */
bool cu_store_remove(const char *root, bool force, gint64 *freed, GPtrArray *kept, GError **error);
