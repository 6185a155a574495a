#include "tui/screen/common_actions.h"

#include "config/settings.h"

static void stop(CuApp *app, void *data G_GNUC_UNUSED) {
    app->quitting = true;
}

static void quit(CuApp *app, void *state G_GNUC_UNUSED) {
    for (CuPane *pane = app->panes; pane < app->panes + app->pane_count; pane++) {
        const char *work = cu_app_work(app, pane);
        if (work) {
            g_autofree char *question = g_strconcat(work, ". Stop it and quit?", NULL);
            cu_app_confirm(app, question, stop, NULL);
            return;
        }
    }
    stop(app, NULL);
}

static void start_filter(CuApp *app, void *state G_GNUC_UNUSED) {
    app->filtering = true;
    app->pane->browser.in_details = false;
}

static const char *why_no_filter(CuApp *app, void *state G_GNUC_UNUSED) {
    return app->pane->view->filterable ? NULL : "This view has no list to filter.";
}

static void reload(CuApp *app, void *state G_GNUC_UNUSED) {
    cu_app_reload(app);
    cu_app_say(app, CU_ROLE_PLAIN, "cuenv list", "Read the machine again.");
}

static void next_theme(CuApp *app, void *state G_GNUC_UNUSED) {
    const CuTheme theme = app->context->settings->theme =
        (app->context->settings->theme + 1) % CU_THEME_COUNT;
    g_autofree char *command = g_strconcat("cuenv set theme ", cu_theme_names[theme], NULL);
    g_autoptr(GError) error = NULL;
    cu_canvas_set_theme(theme);
    if (cu_settings_edit(app->context, CU_EDIT_SET, "theme", cu_theme_names[theme], &error))
        cu_app_say(app, CU_ROLE_PLAIN, command, "The theme is now %s.", cu_theme_names[theme]);
    else
        cu_app_say(app, CU_ROLE_BAD, NULL, "%s", error->message);
}

static const char *why_no_theme(CuApp *app, void *state G_GNUC_UNUSED) {
    return cu_context_get(app->context, "NO_COLOR") ? "NO_COLOR is set." : NULL;
}

static void show_problems(CuApp *app, void *state G_GNUC_UNUSED) {
    cu_app_show_view(app, &cu_view_doctor);
}

static void show_help(CuApp *app, void *state G_GNUC_UNUSED) {
    app->helping = true;
    app->help.scroll = 0;
}

const CuAction cu_common_actions[] = {
    {'/', "filter", "Filter the list. Enter keeps the filter and Esc clears it.", start_filter,
     why_no_filter},
    {'r', "reload", "Read the machine again.", reload, NULL},
    {'!', NULL, "Go to Doctor, for the problems that the top line counts.", show_problems, NULL},
    {'T', NULL, "Change the theme: dark, light or mono.", next_theme, why_no_theme},
    {'?', "help", "Show the keys.", show_help, NULL},
    {'q', "quit", "Quit.", quit, NULL},
    {0},
};
