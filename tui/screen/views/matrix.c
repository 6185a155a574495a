/* The Matrix view's keys. */
#include "tui/screen/views/matrix.h"

#include "core/base/text.h"
#include "tui/screen/matrix_job.h"

enum { LOG_REFRESH_MS = 500 };

static bool is_running(const CuMatrixView *view) {
    return view->run && view->run->job;
}

const json_t *cu_matrix_view_downloads(const CuMatrixView *view) {
    return is_running(view) && !view->has_replied ? json_object_get(view->run->answer, "downloads") : NULL;
}

/* The paint that follows each call shows what the log has gained. */
static void refresh_log(CuApp *app, void *data) {
    if (is_running(data))
        cu_app_after(app, LOG_REFRESH_MS, refresh_log, data);
}

static void stop(CuApp *app, CuMatrixView *view) {
    cu_app_unwatch(app, refresh_log, view);
    g_clear_pointer(&view->run, cu_inquiry_free);
}

static char *same_command(const CuMatrixView *view) {
    g_autofree char *command = cu_text_quote(view->command);
    return g_strdup_printf("cuenv matrix %s -- sh -c %s", view->specs, command);
}

/* The message also withdraws any open question, which may be about a toolkit that the reload frees. */
static void finish(CuApp *app, void *data) {
    const CuMatrixView *view = data;
    const size_t count = cu_matrix_row_count(view->run->answer);
    size_t passed = 0;
    for (size_t i = 0; i < count; i++)
        passed += cu_matrix_row(view->run->answer, i).state == CU_MATRIX_PASSED;
    g_autofree char *command = same_command(view);
    if (view->has_downloads)
        cu_app_reload(app);
    if (view->run->error)
        cu_app_say(app, CU_ROLE_BAD, command, "%s", view->run->error->message);
    else
        cu_app_say(app, passed == count ? CU_ROLE_GOOD : CU_ROLE_WARN, command,
                   "The matrix is over: %zu of %zu passed.", passed, count);
}

static void start(CuApp *app, void *data, const char *command) {
    CuMatrixView *view = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *quoted = g_shell_quote(command);
    g_autofree char *line = g_strjoin(" ", quoted, view->specs, NULL);
    g_auto(GStrv) arguments = NULL;
    g_free(view->command);
    view->command = g_strdup(command);
    if (!g_shell_parse_argv(line, NULL, &arguments, &error)) {
        cu_app_say(app, CU_ROLE_BAD, NULL, "A quote is left open in the releases: %s", view->specs);
        return;
    }
    stop(app, view);
    app->pane->browser.cursor = app->pane->browser.scroll = 0;
    view->has_replied = view->has_downloads = false;
    view->run =
        cu_inquiry_start(app->watches, app->context, CU_INQUIRY_MATRIX, (const char *const *)arguments);
    view->run->on_end = finish;
    view->run->data = view;
    refresh_log(app, view);
}

static void ask_for_command(CuApp *app, void *data, const char *specs) {
    CuMatrixView *view = data;
    g_free(view->specs);
    view->specs = g_strdup(specs);
    cu_app_ask(app, "The command to run under each", view->command, start, view);
}

/* The marked toolkits, or else the last choice, or else each release here that can compile. */
static char *suggest_specs(const CuApp *app, const CuMatrixView *view) {
    g_autoptr(GPtrArray) marked = cu_app_marked(app);
    if (!marked->len && view->specs)
        return g_strdup(view->specs);
    g_autoptr(GPtrArray) specs = cu_strings_new();
    CU_EACH (const CuToolkit *, toolkit, marked)
        cu_strings_add(specs, "%s", toolkit->id);
    CU_EACH (const CuToolkit *, toolkit, app->machine->inventory->toolkits) {
        const CuVersionText series = cu_version_text(cu_version_series(toolkit->version));
        if (!marked->len && toolkit->can_compile && toolkit->version.count &&
            !cu_strings_contain(specs, series.text))
            g_ptr_array_insert(specs, 0, g_strdup(series.text));
    }
    return cu_strings_join(specs, " ");
}

static void ask_for_releases(CuApp *app, void *state) {
    g_autofree char *specs = suggest_specs(app, state);
    cu_app_ask(app, "The releases", specs, ask_for_command, state);
}

static const char *why_not_start(CuApp *app G_GNUC_UNUSED, void *state) {
    return is_running(state) ? "One matrix runs at a time. c cancels this one." : NULL;
}

static const char *why_not_reply(CuApp *app G_GNUC_UNUSED, void *state) {
    return cu_matrix_view_downloads(state) ? NULL : "No download is waiting for your consent.";
}

static void reply(CuMatrixView *view, bool agrees) {
    cu_matrix_job_consent(view->run->job, agrees);
    view->has_replied = true;
    view->has_downloads = agrees;
}

static void agree(CuApp *app G_GNUC_UNUSED, void *state) {
    reply(state, true);
}

static void decline(CuApp *app G_GNUC_UNUSED, void *state) {
    reply(state, false);
}

static const char *why_not_cancel(CuApp *app G_GNUC_UNUSED, void *state) {
    return is_running(state) ? NULL : "No matrix is running.";
}

static void cancel(CuApp *app, void *data) {
    CuMatrixView *view = data;
    cu_inquiry_cancel(view->run);
    if (view->has_downloads)
        cu_app_reload(app);
    cu_app_say(app, CU_ROLE_WARN, NULL, "Cancelled.");
}

static void close_view(CuApp *app, void *data) {
    CuMatrixView *view = data;
    stop(app, view);
    g_free(view->specs);
    g_free(view->command);
}

static const char *busy(CuApp *app G_GNUC_UNUSED, void *state) {
    return is_running(state) ? "A matrix is running" : NULL;
}

static const CuAction actions[] = {
    {CU_KEY_ENTER, "run", "Name the releases and a command, and run it under each.", ask_for_releases,
     why_not_start},
    {'c', "cancel", "Stop the matrix, and all that its command started.", cancel, why_not_cancel},
    {'y', NULL, "Accept the licence, and install the releases that are lacking.", agree, why_not_reply},
    {'n', NULL, "Run only under the releases that are installed.", decline, why_not_reply},
    {0},
};

const CuView cu_view_matrix = {
    .title = "Matrix",
    .state_size = sizeof(CuMatrixView),
    .actions = actions,
    .draw = cu_matrix_view_draw,
    .close = close_view,
    .busy = busy,
    .progress = cu_matrix_view_progress,
};
