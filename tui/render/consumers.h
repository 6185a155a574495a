/* Which toolkit each tool would take, as text and as JSON. */
#pragma once

#include "core/base/json.h"
#include "core/resolve/consumers.h"
#include "core/resolve/usage.h"
#include "tui/render/page.h"

/* A line of titles and one for each. IN_FULL adds the ids, and what no selection can change. */
void cu_render_consumer_list(CuPage *page, const GPtrArray *consumers, bool in_full);
void cu_render_consumer(CuPage *page, const CuContext *context, const CuConsumer *consumer);
/* Whether they agree, and what to do if not. MISMATCHES is from cu_usage_mismatches. */
void cu_render_agreement(CuPage *page, const GPtrArray *consumers, const GPtrArray *mismatches);
json_t *cu_consumers_json(const GPtrArray *consumers, const GPtrArray *mismatches);
