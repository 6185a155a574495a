/* The Matrix view's pages: what it is for, the question about downloads, and the results. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "tui/render/findings.h"
#include "tui/render/install.h"
#include "tui/render/matrix.h"
#include "tui/render/table.h"
#include "tui/screen/matrix_job.h"
#include "tui/screen/views/matrix.h"

#include <unistd.h>

enum { TAIL_BYTES = 8192, TAIL_LINES = 12 };

static bool is_pending(CuMatrixState state) {
    return state == CU_MATRIX_WAITING || state == CU_MATRIX_INSTALLING || state == CU_MATRIX_RUNNING;
}

/* What was under way when the matrix was cancelled is shown as skipped. */
static CuMatrixRow row_at(const CuMatrixView *view, size_t index) {
    CuMatrixRow row = cu_matrix_row(view->run->answer, index);
    if (!view->run->job && is_pending(row.state))
        row.state = CU_MATRIX_SKIPPED;
    return row;
}

char *cu_matrix_view_progress(CuApp *app G_GNUC_UNUSED, void *state) {
    const CuMatrixView *view = state;
    const size_t count = cu_matrix_row_count(view->run->answer);
    if (cu_matrix_view_downloads(view))
        return g_strdup("Waiting for your consent to a download");
    if (!count)
        return g_strdup("Making the plan");
    g_autoptr(GString) doing = g_string_new(NULL);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const CuMatrixRow row = row_at(view, i);
        done += !is_pending(row.state);
        if (row.state == CU_MATRIX_INSTALLING || row.state == CU_MATRIX_RUNNING)
            g_string_append_printf(doing, ", %s %s", row.title, cu_matrix_state_name(row.state));
    }
    return g_strdup_printf("%zu of %zu done%s", done, count, doing->str);
}

static void render_welcome(CuPage *page) {
    cu_page_line(page, CU_ROLE_STRONG, "Which CUDA releases does your project work with?");
    cu_page_gap(page);
    cu_page_line(
        page, CU_ROLE_PLAIN,
        "Press Enter, name the releases, such as 12.1 12.6 or the range 12.0..13.2, and give a command. "
        "It runs in this folder under each release, while the other views stay usable.");
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_PLAIN, "Each run gets an empty folder of its own to build in. For example:");
    cu_page_line(page, CU_ROLE_ACCENT,
                 "cmake -B $" CU_SCRATCH_VARIABLE " && cmake --build $" CU_SCRATCH_VARIABLE);
}

static void render_downloads(CuPage *page, const CuContext *context, const json_t *plans) {
    for (size_t i = 0; i < json_array_size(plans); i++) {
        g_autoptr(CuInstallPlan) plan = cu_install_plan_parse(json_array_get(plans, i), "the plan", NULL);
        if (plan)
            cu_render_install_plan(page, context, plan, false);
        cu_page_gap(page);
    }
}

static void draw_without_results(CuApp *app, const CuMatrixView *view, CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    const json_t *downloads = cu_matrix_view_downloads(view);
    if (downloads) {
        cu_page_line(
            page, CU_ROLE_WARN,
            "Some releases must be installed first. Press y to accept the licence and install them, or n "
            "to leave them out.");
        cu_page_gap(page);
        browser->pinned = (int)page->lines->len;
        render_downloads(page, app->context, downloads);
    } else if (view->run && view->run->job) {
        cu_page_line(page, CU_ROLE_DIM, "Making the plan%s", cu_sign(CU_SIGN_ELLIPSIS));
    } else if (view->run && view->run->error) {
        cu_page_line(page, CU_ROLE_BAD, "%s", view->run->error->message);
    } else {
        render_welcome(page);
    }
    cu_browser_draw_page(browser, area, "Matrix", page);
}

static void render_list(CuPage *page, const CuMatrixView *view) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "CUDA");
    cu_table_column(table, CU_COLUMN_FIXED, "RESULT");
    cu_table_column(table, CU_COLUMN_NUMBER, "TIME");
    cu_table_column(table, CU_COLUMN_PROSE, "CAUSE");
    for (size_t i = 0; i < cu_matrix_row_count(view->run->answer); i++) {
        const CuMatrixRow row = row_at(view, i);
        g_autofree char *installing =
            row.state == CU_MATRIX_INSTALLING ? cu_progress_text(row.progress) : NULL;
        cu_table_cell(table, CU_ROLE_STRONG, "%s", row.title);
        cu_table_cell(table, cu_matrix_state_role(row.state), "%s", cu_matrix_state_name(row.state));
        if (row.state == CU_MATRIX_PASSED || row.state == CU_MATRIX_FAILED)
            cu_table_cell(table, CU_ROLE_PLAIN, "%.1f s", row.seconds);
        else
            cu_table_cell(table, CU_ROLE_DIM, "-");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", installing ? installing : row.cause);
    }
    cu_page_table(page, table);
}

static void render_end_of_log(CuPage *page, const char *path) {
    struct stat status;
    g_auto(CuFd) fd = cu_file_open(path, &status, NULL);
    char bytes[TAIL_BYTES + 1] = "";
    if (fd < 0 || pread(fd, bytes, TAIL_BYTES, MAX(status.st_size - TAIL_BYTES, 0)) <= 0)
        return;
    g_auto(GStrv) lines = g_strsplit_set(g_strchomp(bytes), "\r\n", -1);
    const guint count = g_strv_length(lines);
    for (guint i = count - MIN(count, TAIL_LINES); i < count; i++)
        cu_page_line(page, CU_ROLE_DIM, "%s", g_strdelimit(lines[i], "\t", ' '));
}

static void render_row(CuPage *page, const CuContext *context, CuMatrixRow row) {
    g_autoptr(GPtrArray) findings = cu_findings_new();
    cu_findings_read_json(findings, row.findings);
    if (row.state == CU_MATRIX_INSTALLING)
        cu_render_progress_bar(page, row.progress);
    if (row.state == CU_MATRIX_UNAVAILABLE)
        cu_page_line(page, CU_ROLE_WARN, "%s", row.cause);
    cu_render_findings(page, context, findings);
    if (!row.log)
        return;
    g_autofree char *log = cu_context_abbreviate(context, row.log);
    cu_page_gap(page);
    cu_page_label(page, "log");
    cu_page_line(page, CU_ROLE_PLAIN, "%s", log);
    render_end_of_log(page, row.log);
}

void cu_matrix_view_draw(CuApp *app, void *state, CuBrowser *browser, CuRect area) {
    const CuMatrixView *view = state;
    browser->pinned = 0;
    if (!view->run || cu_matrix_view_downloads(view) || !cu_matrix_row_count(view->run->answer)) {
        draw_without_results(app, view, browser, area);
        return;
    }
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    render_list(list, view);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    const CuMatrixRow row = row_at(view, (size_t)browser->cursor);
    render_row(details, app->context, row);
    g_autoptr(GPtrArray) notes = cu_strings_new();
    cu_json_read_strings(json_object_get(view->run->answer, "notes"), notes);
    cu_page_gap(details);
    CU_EACH (const char *, note, notes)
        cu_page_line(details, CU_ROLE_WARN, "Note: %s", note);
    g_autofree char *title = view->run->job ? cu_matrix_view_progress(app, state) : g_strdup("Results");
    g_autofree char *subject = g_strdup_printf("%s: %s", row.title, view->command);
    cu_browser_draw(browser, area, title, list, subject, details);
}
