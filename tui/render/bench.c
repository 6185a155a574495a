#include "tui/render/bench.h"

#include "core/base/text.h"
#include "tui/render/findings.h"
#include "tui/render/table.h"

enum {
    OTHER_COLUMNS_WIDTH = 52,
    FIGURE_WIDTH = sizeof "1,000 TFLOP/s" - 1,
    CASE_WIDTH = 28,
    RACE_COLUMN_WIDTH = 21,
    MIB = 1024 * 1024,
    NOTE_INDENT = 2
};

CuLabel cu_rate_text(double rate) {
    const guint64 whole = (guint64)(rate + 0.5); // NOLINT(bugprone-incorrect-roundings): never negative
    CuLabel label;
    if (whole >= 1000)
        g_snprintf(label.text, sizeof label.text, "%" G_GUINT64_FORMAT ",%03u", whole / 1000,
                   (guint)(whole % 1000));
    else if (rate <= 0 || rate >= 99.95)
        g_snprintf(label.text, sizeof label.text, "%.0f", rate);
    else
        g_snprintf(label.text, sizeof label.text, "%.*f", rate < 9.995 ? 2 : 1, rate);
    return label;
}

CuLabel cu_spread_text(double percent) {
    CuLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%.1f%%", cu_text_is_unicode() ? "±" : "+-", percent);
    return label;
}

CuLabel cu_figure_text(const CuResult *result, CuFigure figure) {
    CuLabel label;
    if (cu_case_is(result->which, CU_WORKLOAD_GEMM))
        g_snprintf(label.text, sizeof label.text, "%s %s",
                   cu_rate_text(figure.median * result->operations_per_byte).text,
                   cu_case_facts(result->which)->unit);
    else
        g_snprintf(label.text, sizeof label.text, "%s GB/s", cu_rate_text(figure.median).text);
    return label;
}

void cu_render_share(CuPage *page, const CuResult *result) {
    if (cu_result_bound(result) <= 0) {
        cu_page_add(page, CU_ROLE_DIM,
                    cu_result_bound_is_disturbed(result) ? "bound disturbed" : "no known bound");
        return;
    }
    cu_page_add(page, CU_ROLE_STRONG, "%5.1f%%", 100 * result->figure.median / cu_result_bound(result));
    cu_page_add(page, CU_ROLE_PLAIN, " of %s",
                cu_bound_name(result->bound, cu_case_facts(result->which)->ceiling).text);
}

static const char *or_unknown(const char *text) {
    return text ? text : "unknown";
}

static bool has_room_for_rate(const CuPage *page) {
    return !page->width || page->width >= CASE_WIDTH + OTHER_COLUMNS_WIDTH;
}

void cu_render_run_heading(CuPage *page, const CuRun *run) {
    cu_page_line(page, CU_ROLE_HEADING, "%s on %s", run->title, run->gpu);
    if (has_room_for_rate(page))
        cu_page_line(page, CU_ROLE_DIM, "%-*s   GB/S  SPREAD      RATE           OF ITS BOUND", CASE_WIDTH,
                     "CASE");
    else
        cu_page_line(page, CU_ROLE_DIM, "%-*s %*s  SPREAD  OF ITS BOUND", CASE_WIDTH, "CASE", FIGURE_WIDTH,
                     "RATE");
}

CuRole cu_verdict_role(CuVerdict verdict) {
    static const CuRole roles[] = {[CU_VERDICT_SAME] = CU_ROLE_DIM,
                                   [CU_VERDICT_SLOWER] = CU_ROLE_WARN,
                                   [CU_VERDICT_FASTER] = CU_ROLE_GOOD};
    return roles[verdict];
}

void cu_render_change(CuPage *page, const CuRun *run, const CuResult *result, bool on_one_line) {
    CuDifference change;
    if (!cu_result_change(run, result, &change))
        return;
    g_autofree char *standing =
        change.verdict == CU_VERDICT_SAME
            ? g_strdup("level with")
            : g_strdup_printf("%.1f%% %s than", ABS(change.percent), cu_verdict_name(change.verdict));
    g_autofree char *figure = g_strdup_printf(": %s", cu_figure_text(result, result->best->figure).text);
    g_autofree char *origin =
        g_strdup_printf(" on %s, CUDA %s, driver %s", or_unknown(result->best->date),
                        or_unknown(result->best->version), or_unknown(result->best->driver));
    const char *const details[] = {figure, origin};
    g_autoptr(GString) text = g_string_new(standing);
    g_string_append(text, " the best kept");
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        if (on_one_line && cu_text_width(text->str) + cu_text_width(details[i]) > page->width)
            break;
        g_string_append(text, details[i]);
    }
    cu_page_line(page, cu_verdict_role(change.verdict), "%s", text->str);
}

void cu_render_result_row(CuPage *page, const CuRun *run, const CuResult *result) {
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    /* Its bytes say nothing of a matrix product. */
    const bool is_product = cu_case_is(result->which, CU_WORKLOAD_GEMM);
    const CuLabel spread = cu_spread_text(result->figure.spread);
    CuDifference change;
    cu_page_add(page, CU_ROLE_PLAIN, "%-*s ", CASE_WIDTH, cu_case_name(result->which).text);
    if (has_room_for_rate(page))
        cu_page_add(page, CU_ROLE_STRONG, "%6s ", is_product ? "" : cu_rate_text(result->figure.median).text);
    else
        cu_page_add(page, CU_ROLE_STRONG, "%*s ", FIGURE_WIDTH, cu_figure_text(result, result->figure).text);
    cu_page_add(page, CU_ROLE_DIM, "%*s%s  ", MAX(7 - cu_text_width(spread.text), 0), "", spread.text);
    if (has_room_for_rate(page))
        cu_page_add(page, CU_ROLE_PLAIN, "%7s %-9s  ",
                    workload->unit ? cu_rate_text(cu_result_rate(result)).text : "",
                    workload->unit ? workload->unit : "");
    cu_render_share(page, result);
    cu_page_add(page, CU_ROLE_GOOD, " %s", cu_sign(CU_SIGN_OK));
    cu_page_end(page);
    if (!cu_result_change(run, result, &change) || change.verdict == CU_VERDICT_SAME)
        return;
    cu_page_add(page, CU_ROLE_PLAIN, "%*s", NOTE_INDENT, "");
    cu_render_change(page, run, result, false);
}

void cu_render_fault(CuPage *page, const CuContext *context, const CuFinding *fault) {
    cu_page_add(page, CU_ROLE_BAD, "%s ", cu_sign(CU_SIGN_BAD));
    cu_page_line(page, CU_ROLE_STRONG, "%s [%s]", fault->summary, cu_code_name(fault->code));
    cu_page_add(page, CU_ROLE_DIM, "  fix: ");
    /* On one line, since the panel has few. */
    g_autofree char *fix = cu_render_fix(context, fault);
    cu_page_line(page, CU_ROLE_GOOD, "%s", g_strdelimit(fix, "\n", ' '));
}

static void render_ceilings(CuPage *page, const CuRun *run) {
    for (CuCeiling ceiling = 0; ceiling < CU_CEILING_COUNT; ceiling++) {
        const CuFigure figure = cu_run_ceiling(run, ceiling);
        if (figure.median <= 0)
            continue;
        cu_page_label(page, cu_ceiling_name(ceiling));
        cu_page_line(page, CU_ROLE_PLAIN, "%s GB/s %s, on buffers of %zu MiB",
                     cu_rate_text(figure.median).text, cu_spread_text(figure.spread).text,
                     run->buffer_bytes / MIB);
    }
}

static void render_checks(CuPage *page, const CuRun *run) {
    g_autoptr(CuTable) table = cu_table_new();
    bool any = false;
    cu_table_column(table, CU_COLUMN_FIXED, "CASE");
    cu_table_column(table, CU_COLUMN_FIXED, "METHOD");
    cu_table_column(table, CU_COLUMN_PROSE, "VERIFIED");
    CU_EACH (const CuResult *, result, run->results) {
        if (!cu_result_has_figure(result))
            continue;
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", cu_case_name(result->which).text);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", result->method);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", result->check);
        any = true;
    }
    if (any)
        cu_page_table(page, table);
}

static void render_libraries(CuPage *page, const CuContext *context, const GPtrArray *libraries) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "LOADED");
    cu_table_column(table, CU_COLUMN_FIXED, "REPORTS");
    cu_table_column(table, CU_COLUMN_PATH, "FILE");
    CU_EACH (const CuLoadedLibrary *, library, libraries) {
        g_autofree char *path = cu_context_abbreviate(context, or_unknown(library->path));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", or_unknown(library->name));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", or_unknown(library->version));
        cu_table_cell(table, CU_ROLE_DIM, "%s", path);
    }
    if (libraries->len)
        cu_page_table(page, table);
}

void cu_render_run_details(CuPage *page, const CuContext *context, const CuRun *run) {
    render_ceilings(page, run);
    cu_page_gap(page);
    render_checks(page, run);
    cu_page_gap(page);
    render_libraries(page, context, run->libraries);
}

static void add_race_cell(CuTable *table, const CuRun *run, guint index, CuStanding standing) {
    const CuResult *result = cu_run_result(run, index);
    if (result->fault) {
        cu_table_cell(table, cu_result_is_skipped(result) ? CU_ROLE_DIM : CU_ROLE_BAD, "%s",
                      cu_code_name(result->fault->code));
        return;
    }
    if (!cu_result_has_figure(result)) {
        cu_table_cell(table, CU_ROLE_DIM, "not yet");
        return;
    }
    const CuLabel rate = cu_case_is(result->which, CU_WORKLOAD_GEMM) ? cu_figure_text(result, result->figure)
                                                                     : cu_rate_text(result->figure.median);
    const CuDifference gap = cu_race_gap(run, standing.leader, index);
    g_autofree char *figure = g_strjoin(" ", rate.text, cu_spread_text(result->figure.spread).text, NULL);
    if (gap.verdict == CU_VERDICT_SLOWER)
        cu_table_cell(table, CU_ROLE_WARN, "%s %.0f%%", figure, gap.percent);
    else if (standing.decided)
        cu_table_cell(table, CU_ROLE_GOOD, "%s wins", figure);
    else
        cu_table_cell(table, CU_ROLE_PLAIN, "%s%s", figure, standing.figures > 1 ? " level" : "");
}

/* The runs from FIRST to END, judged against them all. */
static void render_race_block(CuPage *page, const GPtrArray *runs, guint first, guint end) {
    const GPtrArray *results = ((const CuRun *)runs->pdata[0])->results;
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "GB/S");
    for (guint i = first; i < end; i++)
        cu_table_column(table, CU_COLUMN_FIXED,
                        cu_version_text(((const CuRun *)runs->pdata[i])->version).text);
    cu_table_cell(table, CU_ROLE_DIM, "%s", "");
    for (guint i = first; i < end; i++)
        cu_table_cell(table, CU_ROLE_DIM, "%s", ((const CuRun *)runs->pdata[i])->toolkit);
    for (guint row = 0; row < results->len; row++) {
        cu_table_cell(table, CU_ROLE_PLAIN, "%s",
                      cu_case_name(cu_run_result(runs->pdata[0], row)->which).text);
        for (guint i = first; i < end; i++)
            add_race_cell(table, runs->pdata[i], row, cu_race_standing(runs, row));
    }
    cu_page_table(page, table);
    cu_page_gap(page);
}

void cu_render_race(CuPage *page, const GPtrArray *runs) {
    const guint per_block =
        page->width ? (guint)MAX((page->width - CASE_WIDTH) / RACE_COLUMN_WIDTH, 1) : runs->len;
    for (guint first = 0; first < runs->len; first += per_block)
        render_race_block(page, runs, first, MIN(first + per_block, runs->len));
    cu_page_line(page, CU_ROLE_DIM,
                 "level: within the noise of the fastest. A percentage: behind it by more than the noise.");
}

void cu_render_kept(CuPage *page, const GPtrArray *kept) {
    if (kept->len == 0) {
        cu_page_line(page, CU_ROLE_DIM, "No result is kept yet. `cuenv bench` keeps what it measures.");
        return;
    }
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_NUMBER, "GB/S");
    cu_table_column(table, CU_COLUMN_FIXED, "CASE");
    cu_table_column(table, CU_COLUMN_FIXED, "CUDA");
    cu_table_column(table, CU_COLUMN_FIXED, "DRIVER");
    cu_table_column(table, CU_COLUMN_FIXED, "DATE");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "HOST");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "GPU");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "TOOLKIT");
    CU_EACH (const CuKept *, each, kept) {
        const char *const texts[] = {each->case_name, each->version, each->driver, each->date,
                                     each->host,      each->gpu,     each->toolkit};
        if (each->tflop_per_s > 0)
            cu_table_cell(table, CU_ROLE_STRONG, "%s TFLOP/s", cu_rate_text(each->tflop_per_s).text);
        else
            cu_table_cell(table, CU_ROLE_STRONG, "%s", cu_rate_text(each->figure.median).text);
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            cu_table_cell(table, CU_ROLE_PLAIN, "%s", or_unknown(texts[i]));
    }
    cu_page_table(page, table);
}
