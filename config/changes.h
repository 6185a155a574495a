/* What `cuenv add`, `forget` and `set` do to the user's settings. PATH and VALUE are as the user typed them.
 */
#pragma once

#include "core/toolkit/inventory.h"

/* Remembers PATH if it holds a toolkit. Gives the examined toolkits there, which INVENTORY owns. */
GPtrArray *cu_settings_add_path(CuInventory *inventory, const char *path, GError **error);
bool cu_settings_forget_path(const CuContext *context, const char *path, GError **error);
/* Changes a setting that has one value. */
bool cu_settings_set(const CuContext *context, const char *key, const char *value, GError **error);
/* Whether a setting is written into the selection's scripts, so that a change needs a new selection. */
bool cu_setting_shapes_selection(const char *key);
