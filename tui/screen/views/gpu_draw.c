/* Paints the GPU view: the GPUs' box, and below it the programs, a lane for each library, or one page. */
#include "core/base/text.h"
#include "tui/render/bench.h"
#include "tui/render/findings.h"
#include "tui/render/gpu_panel.h"
#include "tui/render/health.h"
#include "tui/render/programs.h"
#include "tui/screen/views/gpu.h"
#include "tui/screen/views/gpu_layout.h"

#include <string.h>

/* The overview has its frame and its titles besides the GPUs. */
enum { OVERVIEW_OTHER_LINES = 3, LEAST_BODY_HEIGHT = 8, NO_GPU_HEIGHT = 5 };

static const struct {
    CuComponentId library;
    CuRole role;
} lanes[CU_PANEL_LANES] = {
    {CU_CUFFT, CU_ROLE_ACCENT}, {CU_CURAND, CU_ROLE_GOOD}, {CU_CUSPARSE, CU_ROLE_WARN}};

static const CuRun *first_run(const CuPanel *panel) {
    return panel->bench ? panel->bench->runs->pdata[0] : NULL;
}

static bool shows_race(const CuPanel *panel) {
    return panel->bench && !panel->bench->request.live;
}

static const char *activity(const CuPanel *panel) {
    if (cu_panel_is_checking(panel))
        return "checking";
    if (!cu_panel_has_load(panel))
        return "s starts measuring";
    if (!cu_panel_is_working(panel))
        return "paused: Space goes on";
    return shows_race(panel) ? "racing: s stops" : "running: s stops";
}

/* Skips the blanks, which are most of a chart, since its frame has cleared them already. */
static void draw_without_blanks(CuRect area, int row, const GPtrArray *line) {
    int column = 0;
    CU_EACH (const CuSpan *, span, line) {
        const size_t blanks = strspn(span->text, " ");
        column += (int)blanks;
        if (span->text[blanks])
            column = cu_canvas_text(area, row, column, span->role, span->text + blanks);
    }
}

static void draw_chart(const CuPanelBox *box, const CuChart *chart) {
    if (!box->chart.width)
        return;
    g_autoptr(CuPage) page = cu_page_new(box->chart.width);
    CuRect area = box->chart;
    cu_render_chart(page, chart, area.height);
    /* The frame's bottom edge serves as the axis of time. */
    cu_render_time_axis(page);
    area.height++;
    for (int row = 0; row < (int)page->lines->len; row++)
        draw_without_blanks(area, row, page->lines->pdata[row]);
}

static char *toolkit_title(const CuPanel *panel) {
    if (panel->bench)
        return g_strdup(shows_race(panel) ? "race" : first_run(panel)->title);
    return cu_panel_toolkit(panel) ? cu_toolkit_describe(cu_panel_toolkit(panel)) : g_strdup("no toolkit");
}

static const char *company_note(const CuPanel *panel) {
    if (!panel->bench || !first_run(panel)->company)
        return "";
    return first_run(panel)->company == CU_DISTURBED_BUSY ? "GPU was busy, figures are low; "
                                                          : "GPU was shared, figures may be low; ";
}

static void draw_gpu_frame(const CuPanel *panel, CuRect frame, const char *subject) {
    g_autofree char *toolkit = toolkit_title(panel);
    g_autofree char *title = g_strdup_printf("%s %s %s", subject, cu_sign(CU_SIGN_DOT), toolkit);
    g_autofree char *note = g_strdup_printf(" %s%s ", company_note(panel), activity(panel));
    cu_canvas_frame(frame, title, note, true);
}

/* Before the first readings, and without a GPU. */
static void draw_no_gpu(const CuPanel *panel, CuRect frame) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(frame).width);
    if (panel->monitor->fault)
        cu_render_fault(page, panel->app->context, panel->monitor->fault);
    else
        cu_page_line(page, CU_ROLE_DIM, "Asking the driver...");
    cu_canvas_frame(frame, panel->monitor->fault ? "No GPU" : "GPUs", NULL, true);
    cu_canvas_page(cu_rect_inside(frame), page, 0);
}

static void draw_gpu(const CuPanel *panel, const CuPanelBox *box) {
    const CuReading reading = cu_monitor_reading(panel->monitor, panel->gpu);
    g_autofree char *subject = g_strdup_printf("GPU %u %s", panel->gpu, reading.name);
    g_autoptr(GPtrArray) findings = cu_findings_new();
    g_autoptr(CuPage) page = cu_page_new(box->text.width);
    cu_health_judge_reading(findings, panel->gpu, &reading,
                            reading.values[CU_METRIC_UTILISATION] >= CU_BUSY_PERCENT);
    if (panel->monitor->fault)
        cu_render_fault(page, panel->app->context, panel->monitor->fault);
    else
        cu_render_reading(page, &reading, !box->chart.width);
    draw_gpu_frame(panel, box->frame, g_strchomp(subject));
    cu_canvas_page(box->text, page, 0);
    draw_chart(box, &(CuChart){&panel->utilisation, g_get_monotonic_time(), 100, "% use", CU_ROLE_ACCENT});
    if (findings->len == 0)
        return;
    const CuFinding *first = findings->pdata[0];
    g_autofree char *warning = g_strdup_printf(" %s %s ", cu_sign(CU_SIGN_BAD), cu_code_name(first->code));
    cu_canvas_text(box->frame, 0, MAX(box->frame.width - cu_text_width(warning) - 2, 0),
                   cu_severity_role(first->severity), warning);
}

/* Takes the top of AREA, and gives the rest. With too many GPUs to fit, it scrolls to the chosen one. */
static CuRect draw_overview(const CuPanel *panel, CuRect area) {
    const int count = (int)panel->monitor->readings->len;
    const CuRect frame = {area.top, area.left,
                          MIN(count + OVERVIEW_OTHER_LINES, MAX(area.height - LEAST_BODY_HEIGHT, 0)),
                          area.width};
    const CuRect inside = cu_rect_inside(frame);
    g_autofree char *subject = g_strdup_printf("%d GPUs", count);
    g_autoptr(CuPage) page = cu_page_new(inside.width);
    cu_render_overview(page, panel->monitor->readings, panel->gpu);
    const int hidden = CLAMP((int)panel->gpu + 2 - inside.height, 0, count - 1);
    g_ptr_array_remove_range(page->lines, 1, (guint)hidden);
    draw_gpu_frame(panel, frame, subject);
    cu_canvas_page(inside, page, 0);
    return (CuRect){area.top + frame.height, area.left, area.height - frame.height, area.width};
}

static void draw_programs(const CuPanel *panel, CuBrowser *browser, CuRect area) {
    const GPtrArray *programs = panel->census->programs;
    if (programs->len == 0) {
        g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
        cu_page_line(page, CU_ROLE_DIM, CU_NO_PROGRAMS);
        cu_browser_draw_page(browser, area, "Programs", page);
        return;
    }
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    cu_render_programs(list, programs);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    const CuProgram *program = programs->pdata[browser->cursor];
    cu_render_program_sources(details, panel->app->context, program);
    cu_page_gap(details);
    if (program->process)
        cu_page_line(details, CU_ROLE_DIM, "%s", program->process->command);
    cu_page_gap(details);
    cu_render_program_files(details, panel->app->context, program);
    cu_browser_draw(browser, area, "Programs", list, "Libraries", details);
}

static void draw_health(const CuPanel *panel, CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    if (cu_panel_is_checking(panel))
        cu_page_line(page, CU_ROLE_DIM, "Measuring and verifying...");
    else
        cu_render_verdict(page, panel->survey);
    cu_render_survey(page, panel->survey);
    cu_browser_draw_page(browser, area, "Health", page);
}

static CuCase case_of(const CuPanel *panel, CuComponentId library) {
    g_autoptr(GArray) cases = cu_case_set_cases(&panel->case_set);
    guint index = 0;
    while (cu_case_facts(g_array_index(cases, CuCase, index))->library != library)
        index++;
    return g_array_index(cases, CuCase, index);
}

static void draw_lane(const CuPanel *panel, const CuPanelBox *box, CuComponentId library, CuRole role) {
    const CuLabel name = cu_case_name(case_of(panel, library));
    const CuRun *run = first_run(panel);
    const CuResult *result = run ? cu_run_find(run, name.text) : NULL;
    const char *version = run ? cu_run_library(run, library).version : NULL;
    const bool is_working = cu_panel_is_working(panel);
    g_autofree char *title =
        g_strdup_printf("%s %s%s%s %s", cu_component(library)->title, version ? version : "",
                        version ? " " : "", cu_sign(CU_SIGN_DOT), name.text);
    const CuRect text = result && result->fault ? cu_rect_inside(box->frame) : box->text;
    g_autoptr(CuPage) page = cu_page_new(text.width);
    if (result && result->fault)
        cu_render_fault(page, panel->app->context, result->fault);
    else if (result && cu_result_has_figure(result))
        cu_render_lane(page, panel->app->context, run, result);
    else
        cu_page_line(page, CU_ROLE_DIM, "%s", is_working ? "preparing and checking..." : "not measured");
    const bool hides_fix = result && result->fault && (int)page->lines->len > text.height;
    cu_canvas_frame(box->frame, title, hides_fix ? " cut short: i shows it all " : NULL, false);
    cu_canvas_page(text, page, 0);
    if (!result || !result->fault)
        draw_chart(box, &(CuChart){&panel->traces[library],
                                   is_working ? g_get_monotonic_time() : panel->last_figure,
                                   result ? cu_result_bound(result) : 0, "GB/s", role});
}

static void render_run(CuPage *page, const CuPanel *panel, const CuRun *run) {
    if (run->gpu && !run->fault)
        cu_render_run_heading(page, run);
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result))
            cu_render_result_row(page, run, result);
    cu_render_run_faults(page, panel->app->context, run);
    cu_page_gap(page);
    cu_render_run_details(page, panel->app->context, run);
    cu_page_gap(page);
}

static void render_race(CuPage *page, const CuBench *bench) {
    cu_render_race(page, bench->runs);
    cu_page_gap(page);
    CU_EACH (const CuRun *, run, bench->runs)
        cu_render_run_faults(page, bench->context, run);
    cu_page_gap(page);
    cu_render_race_gauges(page, bench->runs);
}

static void draw_page(const CuPanel *panel, const CuFinding *fault, CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    const bool is_race = shows_race(panel) && !panel->shows_details;
    const char *title = "Details";
    if (is_race) {
        title = "Race";
        render_race(page, panel->bench);
    } else if (fault) {
        title = "No figures";
        cu_render_fault(page, panel->app->context, fault);
    } else if (panel->bench) {
        CU_EACH (const CuRun *, run, panel->bench->runs)
            render_run(page, panel, run);
    } else {
        cu_page_line(page, CU_ROLE_DIM, "Nothing is measured yet. s starts.");
    }
    cu_browser_draw_page(browser, area, title, page);
}

static void draw_figures(const CuPanel *panel, CuBrowser *browser, const CuPanelLayout *layout) {
    const CuFinding *fault = panel->bench && !shows_race(panel) ? first_run(panel)->fault : NULL;
    if (fault || shows_race(panel) || panel->shows_details || !layout->has_lanes) {
        draw_page(panel, fault, browser, layout->body);
        return;
    }
    for (int lane = 0; lane < CU_PANEL_LANES; lane++)
        draw_lane(panel, &layout->lanes[lane], lanes[lane].library, lanes[lane].role);
}

void cu_panel_draw(CuApp *app G_GNUC_UNUSED, void *state, CuBrowser *browser, CuRect area) {
    const CuPanel *panel = state;
    const guint gpus = panel->monitor->readings->len;
    const CuPanelLayout layout = cu_panel_layout(area);
    CuRect body = layout.body;
    if (panel->page == CU_PANEL_FIGURES) {
        if (gpus)
            draw_gpu(panel, &layout.gpu);
        else
            draw_no_gpu(panel, layout.gpu.frame);
        draw_figures(panel, browser, &layout);
        return;
    }
    if (gpus > 1 && !panel->monitor->fault) {
        body = draw_overview(panel, area);
    } else if (gpus) {
        draw_gpu(panel, &layout.gpu);
    } else {
        const int height = MIN(NO_GPU_HEIGHT, area.height);
        draw_no_gpu(panel, (CuRect){area.top, area.left, height, area.width});
        body = (CuRect){area.top + height, area.left, area.height - height, area.width};
    }
    if (panel->page == CU_PANEL_HEALTH)
        draw_health(panel, browser, body);
    else
        draw_programs(panel, browser, body);
}
