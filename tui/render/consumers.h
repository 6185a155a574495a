/* Which toolkit each tool would take, as text. */
#pragma once

#include "core/resolve/consumers.h"
#include "tui/render/page.h"

/* A line of titles and one for each. WITH_REASONS adds a column that may wrap. */
void cu_render_consumer_list(CuPage *page, const GPtrArray *consumers, bool with_reasons);
void cu_render_consumer(CuPage *page, const CuContext *context, const CuConsumer *consumer);
/* Whether they agree, and what to do if not. */
void cu_render_agreement(CuPage *page, const GPtrArray *consumers, const CuToolkit *active);
