/* The GPU view: its keys, and the workers that it runs. */
#include "tui/screen/views/gpu.h"

#include "core/base/text.h"
#include "core/toolkit/spec.h"
#include "tui/render/bench.h"

#include <poll.h>

/* For this long after our own load, NVML or the last reading of it may still report it. */
enum {
    OWN_LOAD_MICROSECONDS = 3 * G_USEC_PER_SEC,
    SCAN_MICROSECONDS = 2 * G_USEC_PER_SEC,
    STEP_MARGIN_MS = 200
};

const CuToolkit *cu_panel_toolkit(const CuPanel *panel) {
    const CuMachine *machine = panel->app->machine;
    const CuToolkit *chosen = cu_inventory_find_id(machine->inventory, panel->toolkit);
    return chosen ? chosen : cu_bench_usual_toolkit(machine);
}

bool cu_panel_has_load(const CuPanel *panel) {
    return panel->bench && panel->bench->run;
}

bool cu_panel_is_working(const CuPanel *panel) {
    return cu_panel_has_load(panel) && !panel->bench->paused;
}

bool cu_panel_is_checking(const CuPanel *panel) {
    return panel->survey && cu_survey_is_running(panel->survey);
}

static bool is_live(const CuPanel *panel) {
    return cu_panel_has_load(panel) && panel->bench->request.live;
}

static void step(CuApp *app, void *data);

static void watch_workers(CuPanel *panel) {
    const bool is_working = cu_panel_is_working(panel);
    cu_app_unwatch(panel->app, step, panel);
    if (cu_panel_has_load(panel))
        cu_app_watch(panel->app, cu_worker_fd(&panel->bench->worker), step, panel);
    /* Under load the readings are taken along with the figures, which saves a repaint for each. */
    if (!panel->monitor->fault && !is_working)
        cu_app_watch(panel->app, cu_worker_fd(&panel->monitor->worker), step, panel);
    g_autoptr(GArray) checkers = panel->survey ? cu_survey_descriptors(panel->survey) : NULL;
    for (guint i = 0; checkers && i < checkers->len; i++)
        cu_app_watch(panel->app, g_array_index(checkers, struct pollfd, i).fd, step, panel);
    /* A little longer than the readings take, so that an idle view wakes only for them. */
    cu_app_after(panel->app, CU_WORKER_STEP_MS + STEP_MARGIN_MS, step, panel);
}

static void step_bench(CuApp *app, CuBench *bench) {
    const bool was_keeping = !bench->keep_problem;
    cu_bench_step(bench);
    if (was_keeping && bench->keep_problem)
        cu_app_say(app, CU_ROLE_WARN, NULL, CU_KEEP_WARNING, bench->keep_problem);
}

static void count_programs(CuPanel *panel) {
    const gint64 now = g_get_monotonic_time();
    if (panel->page != CU_PANEL_PROGRAMS)
        return;
    if (now - panel->last_scan >= SCAN_MICROSECONDS) {
        panel->last_scan = now;
        cu_census_scan(panel->census);
    }
    cu_census_join(panel->census, panel->app->machine->driver, panel->monitor);
}

static void show_page(CuPanel *panel, CuPanelPage page) {
    panel->page = page;
    panel->app->pane->browser.scroll = 0;
    count_programs(panel);
}

/* A check that was cut short has no verdict. */
static void drop_check(CuPanel *panel) {
    if (!cu_panel_is_checking(panel))
        return;
    g_clear_pointer(&panel->survey, cu_survey_free);
    if (panel->page == CU_PANEL_HEALTH)
        panel->page = CU_PANEL_PROGRAMS;
}

static void step(CuApp *app, void *data) {
    CuPanel *panel = data;
    const gint64 now = g_get_monotonic_time();
    if (cu_panel_has_load(panel)) {
        panel->last_load = now;
        step_bench(app, panel->bench);
    }
    if (cu_panel_is_checking(panel)) {
        panel->last_check = now;
        cu_survey_step(panel->survey);
    }
    cu_monitor_step(panel->monitor);
    count_programs(panel);
    cu_trace_add(&panel->utilisation, now,
                 cu_monitor_reading(panel->monitor, panel->gpu).values[CU_METRIC_UTILISATION]);
    watch_workers(panel);
}

static void take_result(const CuRun *run G_GNUC_UNUSED, const CuResult *result, void *data) {
    CuPanel *panel = data;
    if (!result || !cu_result_has_figure(result))
        return;
    panel->last_figure = g_get_monotonic_time();
    cu_trace_add(&panel->traces[cu_case_facts(result->which)->library], panel->last_figure,
                 result->figure.median);
}

static GPtrArray *toolkits_to_measure(const CuPanel *panel, bool live) {
    if (!live)
        return cu_app_marked(panel->app);
    GPtrArray *toolkits = g_ptr_array_new();
    if (cu_panel_toolkit(panel))
        g_ptr_array_add(toolkits, (CuToolkit *)cu_panel_toolkit(panel));
    return toolkits;
}

static void say_command(const CuPanel *panel, bool live, const char *warning) {
    g_autoptr(GPtrArray) toolkits = toolkits_to_measure(panel, live);
    g_autofree char *options = cu_case_set_options(&panel->case_set);
    g_autoptr(GString) command = g_string_new("cuenv bench");
    CU_EACH (const CuToolkit *, toolkit, toolkits) {
        g_autofree char *spec = cu_inventory_spec(panel->app->machine->inventory, toolkit);
        g_string_append_printf(command, " %s", spec);
    }
    g_string_append(command, options);
    if (panel->gpu)
        g_string_append_printf(command, " --gpu %u", panel->gpu);
    g_string_append(command, live ? " --live" : "");
    cu_app_say(panel->app, CU_ROLE_WARN, command->str, "%s", warning);
}

static bool is_recent(gint64 time) {
    return g_get_monotonic_time() - time < OWN_LOAD_MICROSECONDS;
}

static void start(CuPanel *panel, bool live) {
    g_autoptr(GPtrArray) toolkits = toolkits_to_measure(panel, live);
    const bool follows_bench =
        panel->bench && is_recent(panel->last_load) && panel->bench->request.gpu == panel->gpu;
    const bool follows_own = follows_bench || is_recent(panel->last_check);
    const CuRun *earlier = follows_bench ? panel->bench->runs->pdata[0] : NULL;
    const CuBenchRequest request = {.case_set = panel->case_set,
                                    .gpu = panel->gpu,
                                    .live = live,
                                    .keeps = true,
                                    .asks_busy = !follows_own,
                                    .busy = earlier && earlier->company == CU_DISTURBED_BUSY,
                                    .listener = live ? take_result : NULL,
                                    .data = panel};
    const double use = cu_monitor_reading(panel->monitor, panel->gpu).values[CU_METRIC_UTILISATION];
    g_autoptr(GString) warning = g_string_new(NULL);
    if (!follows_own && use >= CU_BUSY_PERCENT)
        g_string_printf(
            warning, "The GPU is already %.0f%% busy: this load slows that work, and is slowed by it.", use);
    if (panel->monitor->fault) {
        cu_monitor_free(panel->monitor);
        panel->monitor = cu_monitor_start(panel->app->context, panel->app->machine->driver);
    }
    drop_check(panel);
    g_clear_pointer(&panel->bench, cu_bench_free);
    panel->bench = cu_bench_start(panel->app->context, panel->app->machine->driver, toolkits, &request);
    show_page(panel, CU_PANEL_FIGURES);
    watch_workers(panel);
    say_command(panel, live, warning->str);
}

static void start_or_stop(CuApp *app, void *state) {
    CuPanel *panel = state;
    if (!cu_panel_has_load(panel)) {
        start(panel, true);
        return;
    }
    cu_bench_stop(panel->bench);
    watch_workers(panel);
    cu_app_say(app, CU_ROLE_PLAIN, "cuenv bench --kept", "%s", "");
}

static void pause_or_resume(CuApp *app G_GNUC_UNUSED, void *state) {
    CuPanel *panel = state;
    cu_bench_pause(panel->bench, !panel->bench->paused);
    watch_workers(panel);
    say_command(panel, true, "");
}

static void race(CuApp *app G_GNUC_UNUSED, void *state) {
    start(state, false);
}

static void check_health(CuApp *app, void *state) {
    CuPanel *panel = state;
    const bool follows_own = is_recent(panel->last_load) || is_recent(panel->last_check);
    const CuBenchRequest request = {
        .case_set = cu_case_set_of_check(), .keeps = true, .asks_busy = !follows_own};
    g_autofree char *spec = cu_inventory_spec(app->machine->inventory, cu_panel_toolkit(panel));
    g_autofree char *command = g_strdup_printf("cuenv bench %s --check", spec);
    g_clear_pointer(&panel->survey, cu_survey_free);
    panel->survey =
        cu_survey_start(app->context, app->machine->driver, cu_panel_toolkit(panel), request, true, 0);
    show_page(panel, CU_PANEL_HEALTH);
    watch_workers(panel);
    cu_app_say(app, CU_ROLE_PLAIN, command, "%s", "");
}

static void toggle_programs(CuApp *app, void *state) {
    CuPanel *panel = state;
    show_page(panel, panel->page == CU_PANEL_PROGRAMS ? CU_PANEL_FIGURES : CU_PANEL_PROGRAMS);
    if (panel->page == CU_PANEL_PROGRAMS)
        cu_app_say(app, CU_ROLE_PLAIN, "cuenv ps", "%s", "");
}

static void take_case_set(CuPanel *panel) {
    show_page(panel, CU_PANEL_FIGURES);
    if (is_live(panel))
        cu_bench_set_cases(panel->bench, &panel->case_set);
    say_command(panel, !panel->bench || panel->bench->request.live, "");
}

#define KNOB_ACTION(name, knob, steps)                                                                       \
    static void name(CuApp *app G_GNUC_UNUSED, void *state) {                                                \
        cu_case_set_turn(&((CuPanel *)state)->case_set, knob, steps);                                        \
        take_case_set(state);                                                                                \
    }
KNOB_ACTION(larger, CU_KNOB_SIZE, 1)
KNOB_ACTION(smaller, CU_KNOB_SIZE, -1)
KNOB_ACTION(next_precision, CU_KNOB_PRECISION, 1)
KNOB_ACTION(next_transform, CU_KNOB_TRANSFORM, 1)
KNOB_ACTION(next_distribution, CU_KNOB_DISTRIBUTION, 1)
KNOB_ACTION(next_generator, CU_KNOB_GENERATOR, 1)
KNOB_ACTION(next_matrix, CU_KNOB_MATRIX, 1)

static void next_product(CuApp *app G_GNUC_UNUSED, void *state) {
    ((CuPanel *)state)->case_set.chosen[CU_KNOB_WORKLOAD] ^= 1U << CU_WORKLOAD_SPMV | 1U << CU_WORKLOAD_SPMM;
    take_case_set(state);
}

/* After a change of toolkit or GPU: a running load moves there, and the figures of a stopped one are cleared.
 */
static void move_load(CuPanel *panel) {
    if (is_live(panel)) {
        start(panel, true);
        return;
    }
    g_clear_pointer(&panel->bench, cu_bench_free);
    watch_workers(panel);
    say_command(panel, true, "");
}

static void next_toolkit(CuApp *app, void *state) {
    CuPanel *panel = state;
    GPtrArray *all = app->machine->inventory->toolkits;
    guint index = all->len - 1;
    g_ptr_array_find(all, cu_panel_toolkit(panel), &index);
    g_free(panel->toolkit);
    panel->toolkit = g_strdup(((const CuToolkit *)all->pdata[(index + 1) % all->len])->id);
    move_load(panel);
}

static void next_gpu(CuApp *app G_GNUC_UNUSED, void *state) {
    CuPanel *panel = state;
    panel->gpu = (panel->gpu + 1) % panel->monitor->readings->len;
    panel->utilisation.count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(panel->traces); i++)
        panel->traces[i].count = 0;
    move_load(panel);
}

static void toggle_details(CuApp *app G_GNUC_UNUSED, void *state) {
    CuPanel *panel = state;
    panel->shows_details = !panel->shows_details;
    show_page(panel, CU_PANEL_FIGURES);
}

static const char *why_no_start(CuApp *app G_GNUC_UNUSED, void *state) {
    if (cu_panel_has_load(state) || cu_panel_toolkit(state))
        return NULL;
    return "There is no toolkit to measure. Install one, or choose one with t.";
}

static const char *why_no_check(CuApp *app, void *state) {
    if (cu_panel_has_load(state) || cu_panel_is_checking(state))
        return "A load is running, and would spoil the check.";
    return why_no_start(app, state);
}

static const char *why_no_pause(CuApp *app G_GNUC_UNUSED, void *state) {
    return is_live(state) ? NULL : "There is no live load to pause. s starts one.";
}

static const char *why_no_race(CuApp *app, void *state G_GNUC_UNUSED) {
    g_autoptr(GPtrArray) marked = cu_app_marked(app);
    return marked->len > 1 ? NULL : "Mark two or more toolkits first, with Space in the Toolkits view.";
}

static const char *why_no_toolkit(CuApp *app, void *state) {
    if (app->machine->inventory->toolkits->len > (cu_panel_toolkit(state) != NULL))
        return NULL;
    return "There is no other toolkit.";
}

static const char *why_no_gpu(CuApp *app G_GNUC_UNUSED, void *state) {
    return ((const CuPanel *)state)->monitor->readings->len > 1 ? NULL : "There is no other GPU.";
}

static const CuAction actions[] = {
    {'s', "start/stop", "Start the live load, or stop any load. Leaving this view stops it too.",
     start_or_stop, why_no_start},
    {'c', "check", "Measure every GPU for a few seconds, and judge its health.", check_health, why_no_check},
    {'o', "programs", "Show the programs that use CUDA, or the charts.", toggle_programs, NULL},
    {' ', "pause", "Pause the load, or go on. The buffers stay on the GPU.", pause_or_resume, why_no_pause},
    {'+', "size", "A larger FFT, and then the 2D and the 3D one.", larger, NULL},
    {'-', NULL, "A smaller FFT.", smaller, NULL},
    {'p', "precision", "Single or double precision.", next_precision, NULL},
    {'t', "toolkit", "Measure the next toolkit.", next_toolkit, why_no_toolkit},
    {'R', "race", "Run the marked toolkits in turn, and show them side by side.", race, why_no_race},
    {'d', "GPU", "Use the next GPU.", next_gpu, why_no_gpu},
    {'i', "details", "Show how each figure was checked, and the files that were loaded.", toggle_details,
     NULL},
    {'f', "transform", "The FFT's kind: C2C, R2C or C2R.", next_transform, NULL},
    {'n', "normal", "Uniform or normal random numbers.", next_distribution, NULL},
    {'e', "generator", "The next generator of random numbers.", next_generator, NULL},
    {'m', "matrix", "The stencil or the irregular matrix.", next_matrix, NULL},
    {'x', "SpMM", "Multiply it by a vector (SpMV) or by a dense matrix (SpMM).", next_product, NULL},
    {0},
};

static void enter(CuApp *app, void *state) {
    CuPanel *panel = state;
    if (!panel->app)
        panel->case_set = cu_case_set_default();
    panel->app = app;
    panel->monitor = cu_monitor_start(app->context, app->machine->driver);
    panel->census = cu_census_new(app->context);
    panel->last_scan = 0;
    count_programs(panel);
    watch_workers(panel);
}

static void leave(CuApp *app, void *state) {
    CuPanel *panel = state;
    cu_app_unwatch(app, step, panel);
    if (panel->bench)
        cu_bench_stop(panel->bench);
    drop_check(panel);
    g_clear_pointer(&panel->census, cu_census_free);
    g_clear_pointer(&panel->monitor, cu_monitor_free);
}

/* A check borrows the machine's driver and toolkit. */
static void forget(CuApp *app G_GNUC_UNUSED, void *state) {
    CuPanel *panel = state;
    if (!cu_panel_is_checking(panel))
        return;
    drop_check(panel);
    watch_workers(panel);
}

static void close_panel(CuApp *app G_GNUC_UNUSED, void *state) {
    CuPanel *panel = state;
    g_clear_pointer(&panel->bench, cu_bench_free);
    g_clear_pointer(&panel->survey, cu_survey_free);
    g_free(panel->toolkit);
    cu_workers_wait();
}

const CuView cu_view_gpu = {
    .title = "GPU",
    .state_size = sizeof(CuPanel),
    .actions = actions,
    .draw = cu_panel_draw,
    .enter = enter,
    .leave = leave,
    .forget = forget,
    .close = close_panel,
};
