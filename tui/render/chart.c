#include "tui/render/chart.h"

#include "tui/render/bench.h"

#include <string.h>

enum {
    DOTS_ACROSS = 2, /* in a braille cell */
    DOTS_DOWN = 4,
    BRAILLE = 0x2800,
    COLUMNS_PER_SECOND = 3,
    DOT_MICROSECONDS = G_USEC_PER_SEC / COLUMNS_PER_SECOND / DOTS_ACROSS,
    HOLD_MICROSECONDS = 700000, /* a longer silence is a gap in the line */
    TICK_SECONDS = 5,
};

static const guint8 dot_bits[DOTS_DOWN][DOTS_ACROSS] = {
    {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};

typedef struct {
    int width;
    int height;
    double top;    /* the value at the middle of the first row, as 0 is at that of the last */
    guint8 *cells; /* braille's bits, row by row */
} Plot;

void cu_trace_add(CuTrace *trace, gint64 time, double value) {
    const guint64 at = trace->count++ % CU_TRACE_POINTS;
    trace->points[at].time = time;
    trace->points[at].value = value;
}

/* The value in force at each of COUNT dots, from the oldest; negative where there is none. */
static double *resample(const CuChart *chart, int count) {
    const CuTrace *trace = chart->trace;
    const guint64 oldest = trace->count - MIN(trace->count, CU_TRACE_POINTS);
    double *values = g_new(double, count);
    guint64 end = trace->count;
    for (int dot = count - 1; dot >= 0; dot--) {
        const gint64 time = chart->now - (gint64)(count - 1 - dot) * DOT_MICROSECONDS;
        while (end > oldest && trace->points[(end - 1) % CU_TRACE_POINTS].time > time)
            end--;
        const guint64 at = (end - 1) % CU_TRACE_POINTS;
        values[dot] =
            end > oldest && time - trace->points[at].time <= HOLD_MICROSECONDS ? trace->points[at].value : -1;
    }
    return values;
}

/* The least number of the form 1, 1.5, 2 ... 9.5 times a power of ten that reaches VALUE. */
static double round_up(double value) {
    double step = 0.005;
    while (20 * step < value)
        step *= 10;
    const double below = (double)(int)(value / step) * step;
    return below < value ? below + step : below;
}

static int dot_row(const Plot *plot, double value) {
    const int span = MAX((plot->height - 1) * DOTS_DOWN, 1);
    return (int)(DOTS_DOWN / 2.0 + span * (1 - value / plot->top));
}

static void draw_line(const Plot *plot, const double *values) {
    for (int x = 0; x < plot->width * DOTS_ACROSS; x++) {
        if (values[x] < 0)
            continue;
        const int here = dot_row(plot, values[x]);
        const int before = x && values[x - 1] >= 0 ? dot_row(plot, values[x - 1]) : here;
        for (int y = MIN(here, before + 1); y <= MAX(here, before - 1); y++)
            plot->cells[y / DOTS_DOWN * plot->width + x / DOTS_ACROSS] |=
                dot_bits[y % DOTS_DOWN][x % DOTS_ACROSS];
    }
}

static void append_cell(GString *text, guint8 bits) {
    static const char by_rows[] = " \"-\"-|-|_|||_|||";
    guint rows = 0;
    for (int y = 0; y < DOTS_DOWN; y++)
        rows |= (guint)((bits & (dot_bits[y][0] | dot_bits[y][1])) != 0) << y;
    g_string_append_unichar(text, bits && cu_text_is_unicode() ? BRAILLE + (gunichar)bits
                                                               : (gunichar)by_rows[rows]);
}

/* CEILING_BITS are what shows, dimly, where the line is not. */
static void add_plot_row(CuPage *page, const Plot *plot, int row, guint8 ceiling_bits, CuRole role) {
    const guint8 *cells = plot->cells + row * plot->width;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int x = 0; x < plot->width; x++) {
        if (cells[x] || (ceiling_bits && cu_text_is_unicode()))
            append_cell(text, cells[x] ? cells[x] : ceiling_bits);
        else
            g_string_append_c(text, ceiling_bits ? '.' : ' ');
        if (x + 1 < plot->width && !cells[x + 1] == !cells[x])
            continue;
        cu_page_add(page, cells[x] ? role : CU_ROLE_DIM, "%s", text->str);
        g_string_truncate(text, 0);
    }
}

static void add_value_label(CuPage *page, const Plot *plot, int row, const char *unit) {
    const int last = plot->height - 1;
    const bool is_middle = last >= 4 && row == last / 2;
    const bool has_value = row == last || (plot->top > 0 && (row == 0 || is_middle));
    CuLabel value = cu_rate_text(plot->top * (last - row) / MAX(last, 1));
    if (g_str_has_suffix(value.text, ".0"))
        value.text[strlen(value.text) - 2] = '\0';
    const char *const signs[2][2] = {{"|", "+"}, {"│", "┤"}};
    const char *label = row == 1 ? unit : "";
    if (has_value)
        label = value.text;
    cu_page_add(page, CU_ROLE_DIM, "%*.*s%s", CU_CHART_AXIS_WIDTH - 1, CU_CHART_AXIS_WIDTH - 1, label,
                signs[cu_text_is_unicode()][has_value]);
}

void cu_render_chart(CuPage *page, const CuChart *chart, int height) {
    Plot plot = {page->width - CU_CHART_AXIS_WIDTH, height, chart->ceiling, NULL};
    if (plot.width < 1 || height < 1)
        return;
    g_autofree double *values = resample(chart, plot.width * DOTS_ACROSS);
    g_autofree guint8 *cells = g_new0(guint8, plot.width * height);
    plot.cells = cells;
    for (int x = 0; x < plot.width * DOTS_ACROSS; x++)
        plot.top = MAX(plot.top, values[x]);
    plot.top = round_up(plot.top);
    if (plot.top > 0)
        draw_line(&plot, values);
    const int ceiling = chart->ceiling > 0 ? dot_row(&plot, chart->ceiling) : -DOTS_DOWN;
    for (int row = 0; row < height; row++) {
        add_value_label(page, &plot, row, chart->unit);
        add_plot_row(page, &plot, row, ceiling / DOTS_DOWN == row ? dot_bits[ceiling % DOTS_DOWN][0] : 0,
                     chart->role);
        cu_page_end(page);
    }
}

void cu_render_time_axis(CuPage *page) {
    const int width = page->width;
    g_autofree char *labels = g_strnfill((gsize)width, ' ');
    for (int seconds = 0;; seconds += TICK_SECONDS) {
        g_autofree char *label = seconds ? g_strdup_printf("-%ds", seconds) : g_strdup("now");
        const int start = width - seconds * COLUMNS_PER_SECOND - (int)strlen(label) + (seconds > 0);
        if (start < CU_CHART_AXIS_WIDTH)
            break;
        memcpy(labels + start, label, strlen(label)); // NOLINT(bugprone-not-null-terminated-result)
    }
    g_autoptr(GString) axis = g_string_new(labels);
    g_string_replace(axis, " ", cu_text_is_unicode() ? "─" : "_", 0);
    cu_page_add(page, CU_ROLE_DIM, "%s", axis->str);
    cu_page_end(page);
}

static void add_repeated(CuPage *page, CuRole role, const char *sign, int count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append(text, sign);
    cu_page_add(page, role, "%s", text->str);
}

void cu_render_gauge(CuPage *page, int width, double share, CuRole role) {
    const int filled = (int)(CLAMP(share, 0, 1) * 2 * width + 1) / 2;
    add_repeated(page, role, cu_text_is_unicode() ? "■" : "#", filled);
    add_repeated(page, CU_ROLE_DIM, cu_text_is_unicode() ? "·" : ".", width - filled);
}
