/* What a program built in this shell would use, as text and as JSON. */
#pragma once

#include "core/base/json.h"
#include "core/resolve/usage.h"
#include "tui/render/page.h"

void cu_render_usage(CuPage *page, CuInventory *inventory, bool differences_only);
json_t *cu_usage_json(CuInventory *inventory, bool differences_only);
/* A sentence on what is wrong with a use, or NULL. */
char *cu_use_note(const CuUse *use);
