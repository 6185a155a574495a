#include "tui/render/bench.h"

#include "core/base/text.h"
#include "tui/render/table.h"

enum {
    OTHER_COLUMNS_WIDTH = 52,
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
    else
        g_snprintf(label.text, sizeof label.text, "%.*f",
                   (rate > 0 && rate < 99.95) + (rate > 0 && rate < 9.995), rate);
    return label;
}

CuLabel cu_spread_text(double percent) {
    CuLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%.1f%%", cu_text_is_unicode() ? "±" : "+-", percent);
    return label;
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = cu_json_get_text(object, key);
    return text ? text : "unknown";
}

static bool has_room_for_rate(const CuPage *page) {
    return !page->width || page->width >= CASE_WIDTH + OTHER_COLUMNS_WIDTH;
}

void cu_render_run_heading(CuPage *page, const CuRun *run) {
    cu_page_line(page, CU_ROLE_HEADING, "%s on %s", run->title, run->gpu);
    cu_page_line(page, CU_ROLE_DIM, "%-*s %6s %7s  %s%s", CASE_WIDTH, "CASE", "GB/S", "SPREAD",
                 has_room_for_rate(page) ? "    RATE           " : "", "OF THE CEILING");
}

CuRole cu_verdict_role(CuVerdict verdict) {
    static const CuRole roles[] = {[CU_VERDICT_SAME] = CU_ROLE_DIM,
                                   [CU_VERDICT_SLOWER] = CU_ROLE_WARN,
                                   [CU_VERDICT_FASTER] = CU_ROLE_GOOD};
    return roles[verdict];
}

void cu_render_change(CuPage *page, const CuRun *run, const CuResult *result) {
    CuDifference change;
    if (!cu_result_change(run, result, &change))
        return;
    g_autofree char *standing =
        change.verdict == CU_VERDICT_SAME
            ? g_strdup("level with")
            : g_strdup_printf("%.1f%% %s than", ABS(change.percent), cu_verdict_name(change.verdict));
    cu_page_line(page, cu_verdict_role(change.verdict), "%s the best kept: %s GB/s on %s, CUDA %s, driver %s",
                 standing, cu_rate_text(cu_figure_of_json(result->best).median).text,
                 text_of(result->best, "date"), text_of(result->best, "version"),
                 text_of(result->best, "driver"));
}

void cu_render_result_row(CuPage *page, const CuRun *run, const CuResult *result) {
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    const CuLabel spread = cu_spread_text(result->figure.spread);
    CuDifference change;
    cu_page_add(page, CU_ROLE_PLAIN, "%-*s ", CASE_WIDTH, cu_case_name(result->which).text);
    cu_page_add(page, CU_ROLE_STRONG, "%6s ", cu_rate_text(result->figure.median).text);
    cu_page_add(page, CU_ROLE_DIM, "%*s%s  ", MAX(7 - cu_text_width(spread.text), 0), "", spread.text);
    if (has_room_for_rate(page))
        cu_page_add(page, CU_ROLE_PLAIN, "%7s %-9s  ", cu_rate_text(cu_result_rate(result)).text,
                    workload->unit);
    cu_page_add(page, CU_ROLE_STRONG, "%5.1f%%", cu_result_percent_of_ceiling(result));
    cu_page_add(page, CU_ROLE_PLAIN, " of %s ", cu_ceiling_name(workload->ceiling));
    cu_page_add(page, CU_ROLE_GOOD, "%s", cu_sign(CU_SIGN_OK));
    cu_page_end(page);
    if (!cu_result_change(run, result, &change) || change.verdict == CU_VERDICT_SAME)
        return;
    cu_page_add(page, CU_ROLE_PLAIN, "%*s", NOTE_INDENT, "");
    cu_render_change(page, run, result);
}

void cu_render_fault(CuPage *page, const CuFault *fault) {
    cu_page_add(page, CU_ROLE_BAD, "%s ", cu_sign(CU_SIGN_BAD));
    cu_page_line(page, CU_ROLE_STRONG, "%s [%s]", fault->cause, cu_fault_name(fault->code));
    cu_page_add(page, CU_ROLE_DIM, "  fix: ");
    cu_page_line(page, CU_ROLE_GOOD, "%s", fault->fix);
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
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text_of(result->facts, "method"));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text_of(result->facts, "check"));
        any = true;
    }
    if (any)
        cu_page_table(page, table);
}

static void render_libraries(CuPage *page, const CuContext *context, const json_t *libraries) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "LOADED");
    cu_table_column(table, CU_COLUMN_FIXED, "REPORTS");
    cu_table_column(table, CU_COLUMN_PATH, "FILE");
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        const json_t *library = json_array_get(libraries, i);
        g_autofree char *path = cu_context_abbreviate(context, text_of(library, "path"));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text_of(library, "name"));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text_of(library, "version"));
        cu_table_cell(table, CU_ROLE_DIM, "%s", path);
    }
    if (json_array_size(libraries))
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
    const CuResult *result = run->results->pdata[index];

    if (!cu_result_has_figure(result)) {
        cu_table_cell(table, result->fault ? CU_ROLE_BAD : CU_ROLE_DIM, "%s",
                      result->fault ? cu_fault_name(result->fault->code) : "not yet");
        return;
    }
    const CuDifference gap =
        cu_figure_compare(result->figure, ((const CuResult *)standing.leader->results->pdata[index])->figure);
    const bool wins = standing.decided && run == standing.leader;
    g_autofree char *verdict = gap.verdict == CU_VERDICT_SLOWER ? g_strdup_printf(" %.0f%%", gap.percent)
                                                                : g_strdup(wins                   ? " wins"
                                                                           : standing.figures > 1 ? " level"
                                                                                                  : "");
    cu_table_cell(table,
                  wins                               ? CU_ROLE_GOOD
                  : gap.verdict == CU_VERDICT_SLOWER ? CU_ROLE_WARN
                                                     : CU_ROLE_PLAIN,
                  "%s %s%s", cu_rate_text(result->figure.median).text,
                  cu_spread_text(result->figure.spread).text, verdict);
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
                      cu_case_name(((const CuResult *)results->pdata[row])->which).text);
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

void cu_render_kept(CuPage *page, const json_t *records) {
    static const struct {
        const char *key;
        const char *title;
        CuColumnKind kind;
    } columns[] = {{"case", "CASE", CU_COLUMN_FIXED},         {"version", "CUDA", CU_COLUMN_FIXED},
                   {"driver", "DRIVER", CU_COLUMN_FIXED},     {"date", "DATE", CU_COLUMN_FIXED},
                   {"host", "HOST", CU_COLUMN_OPTIONAL},      {"gpu", "GPU", CU_COLUMN_OPTIONAL},
                   {"toolkit", "TOOLKIT", CU_COLUMN_OPTIONAL}};
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_NUMBER, "GB/S");
    for (size_t column = 0; column < G_N_ELEMENTS(columns); column++)
        cu_table_column(table, columns[column].kind, columns[column].title);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        cu_table_cell(table, CU_ROLE_STRONG, "%s", cu_rate_text(cu_figure_of_json(record).median).text);
        for (size_t column = 0; column < G_N_ELEMENTS(columns); column++)
            cu_table_cell(table, CU_ROLE_PLAIN, "%s", text_of(record, columns[column].key));
    }
    if (json_array_size(records))
        cu_page_table(page, table);
    else
        cu_page_line(page, CU_ROLE_DIM, "No result is kept yet. `cuenv bench` keeps what it measures.");
}
