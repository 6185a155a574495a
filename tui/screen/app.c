#include "tui/screen/app.h"

#include "core/base/text.h"
#include "core/env/selection.h"
#include "core/toolkit/spec.h"
#include "tui/render/switch.h"

CuApp *cu_app_new(CuContext *context) {
    CuApp *app = g_new0(CuApp, 1);
    app->context = context;
    app->marked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    app->watches = g_array_new(FALSE, FALSE, sizeof(CuWatch));
    app->pane_count = g_strv_length((GStrv)cu_views);
    app->pane = app->panes = g_new0(CuPane, app->pane_count);
    for (guint i = 0; i < app->pane_count; i++)
        app->panes[i] =
            (CuPane){cu_views[i], g_malloc0(cu_views[i]->state_size), {.filter = g_string_new(NULL)}, 0};
    return app;
}

static void forget_machine(CuApp *app) {
    for (CuPane *pane = app->panes; app->machine && pane < app->panes + app->pane_count; pane++)
        if (pane->view->forget)
            pane->view->forget(app, pane->state);
    g_clear_pointer(&app->machine, cu_machine_free);
}

void cu_app_free(CuApp *app) {
    if (app->pane->view->leave)
        app->pane->view->leave(app, app->pane->state);
    forget_machine(app);
    for (CuPane *pane = app->panes; pane < app->panes + app->pane_count; pane++) {
        if (pane->view->close)
            pane->view->close(app, pane->state);
        g_string_free(pane->browser.filter, TRUE);
        g_free(pane->state);
    }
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

void cu_app_reload(CuApp *app) {
    forget_machine(app);
    app->machine = cu_machine_load(app->context);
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
    const CuWatch watch = {fd, 0, call, data};
    g_array_append_val(app->watches, watch);
}

void cu_app_after(CuApp *app, int milliseconds, CuAppCallback call, void *data) {
    const CuWatch watch = {-1, g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND, call, data};
    g_array_append_val(app->watches, watch);
}

void cu_app_unwatch(CuApp *app, CuAppCallback call, const void *data) {
    for (guint i = app->watches->len; i-- > 0;) {
        const CuWatch *watch = &g_array_index(app->watches, CuWatch, i);
        if (watch->call == call && watch->data == data)
            g_array_remove_index(app->watches, i);
    }
}
