/* Scrolling line charts and gauges, as text. */
#pragma once

#include "tui/render/page.h"

enum { CU_TRACE_POINTS = 2048, CU_CHART_AXIS_WIDTH = 7 };

/* The latest values of one quantity. It starts as zeros. */
typedef struct {
    struct {
        gint64 time; /* on the monotonic clock */
        double value;
    } points[CU_TRACE_POINTS];
    guint64 count; /* of all that were ever added */
} CuTrace;

typedef struct {
    const CuTrace *trace;
    gint64 now;     /* the time at the right edge */
    double ceiling; /* drawn as a dotted line, and always in range; 0 for none */
    const char *unit;
    CuRole role;
} CuChart;

void cu_trace_add(CuTrace *trace, gint64 time, double value);

/* HEIGHT lines that fill the page's width: the labelled axis of values, and the plot beside it. */
void cu_render_chart(CuPage *page, const CuChart *chart, int height);
/* One line that goes below such a chart: its axis of time. */
void cu_render_time_axis(CuPage *page);
/* Adds WIDTH columns to the open line, of which SHARE, from 0 to 1, is filled. */
void cu_render_gauge(CuPage *page, int width, double share, CuRole role);
