#include "tui/screen/input.h"

#include "config/settings.h"

#include <curses.h>

enum { TABS_ROW = 1, LONGEST_FILTER = 200, ASCII_DELETE = 127 };

static void stop(CuApp *app, void *data G_GNUC_UNUSED) {
    app->quitting = true;
}

static void quit(CuApp *app, void *state G_GNUC_UNUSED) {
    for (CuPane *pane = app->panes; pane < app->panes + app->pane_count; pane++) {
        const char *work = pane->view->busy ? pane->view->busy(app, pane->state) : NULL;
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

static void show_help(CuApp *app, void *state G_GNUC_UNUSED) {
    app->helping = true;
    app->help.scroll = 0;
}

const CuAction cu_common_actions[] = {
    {'/', "filter", "Filter the list. Enter keeps the filter and Esc clears it.", start_filter,
     why_no_filter},
    {'r', "reload", "Read the machine again.", reload, NULL},
    {'T', NULL, "Change the theme: dark, light or mono.", next_theme, why_no_theme},
    {'?', "help", "Show the keys.", show_help, NULL},
    {'q', "quit", "Quit.", quit, NULL},
    {0},
};

static bool run_action(CuApp *app, const CuAction *actions, int key) {
    for (const CuAction *action = actions; action && action->run; action++) {
        if (action->key != key)
            continue;
        const char *reason = action->why_not ? action->why_not(app, app->pane->state) : NULL;
        if (reason)
            cu_app_say(app, CU_ROLE_WARN, NULL, "%s", reason);
        else
            action->run(app, app->pane->state);
        return true;
    }
    return false;
}

static void edit_filter(CuApp *app, int key) {
    CuBrowser *browser = &app->pane->browser;
    GString *filter = browser->filter;
    const gsize old_length = filter->len;
    if (key == CU_KEY_ESCAPE || key == CU_KEY_CONTROL('u'))
        g_string_truncate(filter, 0);
    else if ((key == CU_KEY(KEY_BACKSPACE) || key == ASCII_DELETE || key == '\b') && filter->len)
        g_string_truncate(filter, (gsize)(g_utf8_prev_char(filter->str + filter->len) - filter->str));
    else if (key > 0 && g_unichar_isprint((gunichar)key) && filter->len < LONGEST_FILTER)
        g_string_append_unichar(filter, (gunichar)key);
    else if (key < 0)
        cu_browser_key(browser, key);
    if (filter->len != old_length)
        browser->cursor = browser->scroll = 0;
    app->filtering = key != CU_KEY_ESCAPE && key != CU_KEY_ENTER;
}

static void handle_view_key(CuApp *app, int key) {
    CuBrowser *browser = &app->pane->browser;
    const guint current = (guint)(app->pane - app->panes);
    if (run_action(app, app->pane->view->actions, key) || run_action(app, cu_common_actions, key) ||
        cu_browser_key(browser, key))
        return;
    if (key >= '1' && key <= '9')
        cu_app_show(app, (guint)(key - '1'));
    else if (key == CU_KEY(KEY_RIGHT) || key == CU_KEY(KEY_LEFT))
        cu_app_show(app, (current + (key == CU_KEY(KEY_RIGHT) ? 1 : app->pane_count - 1)) % app->pane_count);
    else if (key == CU_KEY_ESCAPE && browser->in_details)
        browser->in_details = false;
    else if (key == CU_KEY_ESCAPE)
        g_string_truncate(browser->filter, 0);
    else if (key == CU_KEY_CONTROL('l'))
        clearok(curscr, TRUE);
}

static void handle_key(CuApp *app, int key) {
    const CuAppCallback on_yes = app->on_yes;
    cu_app_say(app, CU_ROLE_PLAIN, NULL, "%s", "");
    if (on_yes && (key == 'y' || key == 'Y'))
        on_yes(app, app->on_yes_data);
    else if (on_yes)
        cu_app_say(app, CU_ROLE_PLAIN, NULL, "Nothing was done.");
    else if (app->helping)
        app->helping = cu_browser_key(&app->help, key);
    else if (app->filtering)
        edit_filter(app, key);
    else
        handle_view_key(app, key);
}

static void handle_mouse(CuApp *app) {
    MEVENT event;
    if (getmouse(&event) != OK || app->on_yes ||
        !(event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED)))
        return;
    const int steps = ((event.bstate & BUTTON5_PRESSED) != 0) - ((event.bstate & BUTTON4_PRESSED) != 0);
    if (event.y != TABS_ROW || steps) {
        cu_browser_mouse(app->helping ? &app->help : &app->pane->browser, event.y, event.x, steps);
        return;
    }
    guint index = 0;
    while (index < app->pane_count && event.x >= app->panes[index].tab_end)
        index++;
    app->filtering = app->helping = false;
    cu_app_show(app, index);
}

bool cu_input_handle_next(CuApp *app) {
    wint_t code = 0;
    const int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    if (kind != KEY_CODE_YES)
        handle_key(app, code == '\r' ? CU_KEY_ENTER : (int)code);
    else if (code == KEY_MOUSE)
        handle_mouse(app);
    else if (code != KEY_RESIZE)
        handle_key(app, code == KEY_ENTER ? CU_KEY_ENTER : CU_KEY((int)code));
    return true;
}
