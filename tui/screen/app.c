#include "tui/screen/app.h"

#include "core/base/text.h"
#include "core/env/selection.h"
#include "core/toolkit/spec.h"
#include "tui/render/switch.h"

static CuPane new_pane(const CuView *view) {
    return (CuPane){view, g_malloc0(view->state_size), .browser = {.filter = g_string_new(NULL)}};
}

/* Leaves in its place the pane that it covered, if there is one. */
static void close_pane(CuApp *app, CuPane *pane) {
    if (pane->view->close)
        pane->view->close(app, pane->state);
    cu_browser_clear(&pane->browser);
    g_free(pane->state);
    g_autofree CuPane *covered = pane->covered;
    *pane = covered ? *covered : (CuPane){0};
}

CuApp *cu_app_new(CuContext *context) {
    CuApp *app = g_new0(CuApp, 1);
    app->context = context;
    app->marked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    app->watches = g_array_new(FALSE, FALSE, sizeof(CuWatch));
    app->pane_count = g_strv_length((GStrv)cu_views);
    app->pane = app->panes = g_new0(CuPane, app->pane_count);
    for (guint i = 0; i < app->pane_count; i++)
        app->panes[i] = new_pane(cu_views[i]);
    app->prompt.text = g_string_new(NULL);
    return app;
}

static void forget_machine(CuApp *app) {
    for (guint i = 0; app->machine && i < app->pane_count; i++)
        for (const CuPane *pane = &app->panes[i]; pane; pane = pane->covered)
            if (pane->view->forget)
                pane->view->forget(app, pane->state);
    g_clear_pointer(&app->checkup, cu_inquiry_free);
    g_clear_pointer(&app->machine, cu_machine_free);
}

void cu_app_free(CuApp *app) {
    if (app->pane->view->leave)
        app->pane->view->leave(app, app->pane->state);
    forget_machine(app);
    for (guint i = 0; i < app->pane_count; i++)
        while (app->panes[i].view)
            close_pane(app, &app->panes[i]);
    g_string_free(app->prompt.text, TRUE);
    g_free(app->panes);
    g_hash_table_unref(app->marked);
    g_array_unref(app->watches);
    g_free(app->message);
    g_free(app->command);
    g_free(app->farewell);
    g_free(app);
}

void cu_app_say(CuApp *app, CuRole role, const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(app->message);
    g_free(app->command);
    app->message = message;
    app->command = g_strdup(command);
    app->message_role = role;
    app->on_yes = NULL;
}

void cu_app_confirm(CuApp *app, const char *question, CuAppCallback on_yes, void *data) {
    cu_app_say(app, CU_ROLE_WARN, NULL, "%s [y/N]", question);
    app->on_yes = on_yes;
    app->on_yes_data = data;
}

void cu_app_ask(CuApp *app, const char *label, const char *initial, CuAnswerCallback on_enter, void *data) {
    g_autofree char *valid = g_utf8_make_valid(initial ? initial : "", -1);
    app->prompt = (CuPrompt){label, g_string_assign(app->prompt.text, valid), on_enter, data};
}

void cu_app_reload(CuApp *app) {
    forget_machine(app);
    app->machine = cu_machine_load(app->context);
    app->checkup = cu_inquiry_start(app->watches, app->context, CU_INQUIRY_CHECKUP, CU_ARGUMENT(NULL));
}

void cu_app_show(CuApp *app, guint index) {
    if (index >= app->pane_count || app->pane == &app->panes[index])
        return;
    if (app->pane->view->leave)
        app->pane->view->leave(app, app->pane->state);
    app->pane = &app->panes[index];
    if (app->pane->view->enter)
        app->pane->view->enter(app, app->pane->state);
}

void cu_app_show_view(CuApp *app, const CuView *view) {
    for (guint i = 0; i < app->pane_count; i++)
        if (cu_views[i] == view)
            cu_app_show(app, i);
}

void *cu_app_cover(CuApp *app, const CuView *view) {
    CuPane *covered = g_memdup2(app->pane, sizeof *app->pane);
    *app->pane = new_pane(view);
    app->pane->covered = covered;
    return app->pane->state;
}

void cu_app_uncover(CuApp *app) {
    close_pane(app, app->pane);
}

const char *cu_app_work(CuApp *app, const CuPane *pane) {
    return pane->view->busy ? pane->view->busy(app, pane->state) : NULL;
}

void cu_app_select(CuApp *app, const CuToolkit *toolkit) {
    g_autoptr(GError) error = NULL;
    g_autoptr(CuEnvPlan) plan = cu_env_plan_for(app->context, toolkit, NULL, &error);
    if (!plan || !cu_selection_save(app->context, plan, &error)) {
        cu_app_say(app, CU_ROLE_BAD, NULL, "%s", error->message);
        return;
    }
    g_autofree char *spec = toolkit ? cu_inventory_spec(app->machine->inventory, toolkit) : g_strdup("none");
    g_autofree char *command = g_strconcat("cuenv --select ", spec, NULL);
    g_autofree char *notes = cu_strings_join(plan->notes, "; ");
    g_free(app->farewell);
    app->farewell = cu_render_selected(app->context, plan, NULL, " ");
    app->machine->selected = toolkit;
    /* On two lines, so that the command to source is not wrapped in the middle. */
    g_autofree char *message = cu_render_selected(app->context, plan, NULL, "\n");
    if (*notes)
        cu_app_say(app, CU_ROLE_WARN, command, "%s\nNote: %s", message, notes);
    else
        cu_app_say(app, CU_ROLE_GOOD, command, "%s", message);
}

GPtrArray *cu_app_marked(const CuApp *app) {
    GPtrArray *marked = g_ptr_array_new();
    CU_EACH (CuToolkit *, toolkit, app->machine->inventory->toolkits)
        if (g_hash_table_contains(app->marked, toolkit->id))
            g_ptr_array_add(marked, toolkit);
    return marked;
}

void cu_app_watch(CuApp *app, int fd, CuAppCallback call, void *data) {
    cu_watches_add(app->watches, (CuWatch){fd, 0, call, data});
}

void cu_app_after(CuApp *app, int milliseconds, CuAppCallback call, void *data) {
    const gint64 deadline = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
    cu_watches_add(app->watches, (CuWatch){-1, deadline, call, data});
}

void cu_app_unwatch(CuApp *app, CuAppCallback call, const void *data) {
    cu_watches_remove(app->watches, call, data);
}
