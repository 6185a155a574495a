#include "tui/screen/chrome.h"

#include "tui/render/toolkits.h"
#include "tui/screen/common_actions.h"

#include <curses.h>

enum { LEAST_COLUMNS = 30, LEAST_ROWS = 10, TOP_ROWS = 2, MOST_MESSAGE_ROWS = 5 };

static void add_toolkit(CuPage *page, CuSign sign, const char *label, const CuToolkit *toolkit) {
    cu_page_add(page, CU_ROLE_ACCENT, "  %s", cu_sign(sign));
    cu_page_add(page, CU_ROLE_DIM, " %s ", label);
    cu_page_add(page, toolkit ? CU_ROLE_STRONG : CU_ROLE_PLAIN, "%s",
                toolkit ? cu_version_text(toolkit->version).text : "none");
}

static void paint_top(CuApp *app, CuRect screen) {
    g_autoptr(CuPage) page = cu_page_new(screen.width);
    cu_page_add(page, CU_ROLE_HEADING, " cuenv");
    if (app->machine) {
        add_toolkit(page, CU_SIGN_ACTIVE, "active", app->machine->active);
        if (app->machine->selected)
            add_toolkit(page, CU_SIGN_SELECTED, "selected", app->machine->selected);
        cu_page_add(page, CU_ROLE_PLAIN, "  ");
        cu_render_driver(page, app->machine->driver);
    }
    cu_canvas_page(screen, page, 0);
    int column = 0;
    for (CuPane *pane = app->panes; pane < app->panes + app->pane_count; pane++) {
        g_autofree char *title = g_strdup_printf(" %d %s ", (int)(pane - app->panes) + 1, pane->view->title);
        if (pane == app->pane)
            column = cu_canvas_highlight(screen, 1, column + 1, CU_ROLE_HEADING, title);
        else
            column = cu_canvas_text(screen, 1, column + 1, CU_ROLE_PLAIN, title);
        pane->tab_end = column;
    }
}

static char *spell_key(int key) {
    if (key == CU_KEY_ESCAPE)
        return g_strdup("Esc");
    if (key == CU_KEY_ENTER)
        return g_strdup("Enter");
    if (key == ' ')
        return g_strdup("Space");
    return g_strdup_printf("%c", key);
}

/* Leaves out the keys that would pass the column LIMIT: the help has them all. */
static void add_keys(CuPage *bar, CuApp *app, const CuAction *actions, int limit) {
    for (const CuAction *action = actions; action && action->run; action++) {
        g_autofree char *key = spell_key(action->key);
        const bool enabled = !action->why_not || !action->why_not(app, app->pane->state);
        if (!action->name || (!enabled && actions == cu_common_actions))
            continue;
        const bool has_reserved_room = action->key == '?' || action->key == 'q';
        const int width = cu_text_width(key) + cu_text_width(action->name) + 3;
        if (!has_reserved_room && bar->column + width > limit)
            continue;
        cu_page_add(bar, enabled ? CU_ROLE_HEADING : CU_ROLE_DIM, " %s", key);
        cu_page_add(bar, enabled ? CU_ROLE_PLAIN : CU_ROLE_DIM, " %s ", action->name);
    }
}

static void paint_key_bar(CuApp *app, CuRect row) {
    g_autoptr(CuPage) bar = cu_page_new(0);
    const int limit = row.width - cu_text_width(" ? help  q quit ");
    if (app->filtering) {
        cu_page_add(bar, CU_ROLE_STRONG, " /%s_", app->pane->browser.filter->str);
        cu_page_add(bar, CU_ROLE_DIM, "   Enter keep  Esc clear");
    } else if (app->helping) {
        cu_page_add(bar, CU_ROLE_DIM, " Esc close");
    } else {
        add_keys(bar, app, app->pane->view->actions, limit);
        add_keys(bar, app, cu_common_actions, limit);
    }
    cu_canvas_page(row, bar, 0);
}

static void add_help_line(CuPage *page, const char *keys, const char *help) {
    cu_page_add(page, CU_ROLE_HEADING, "%-16s", keys);
    cu_page_line(page, CU_ROLE_PLAIN, "%s", help);
}

static void add_help(CuPage *page, const CuAction *actions) {
    for (const CuAction *action = actions; action && action->run; action++) {
        g_autofree char *key = spell_key(action->key);
        add_help_line(page, key, action->help);
    }
    cu_page_gap(page);
}

static void paint_help(CuApp *app, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    g_autofree char *title = g_strconcat("Keys in ", app->pane->view->title, NULL);
    add_help(page, app->pane->view->actions);
    add_help_line(page, "1-9 Left Right", "Go to a view. The mouse works too.");
    add_help_line(page, "j k Up Down", "Move. g and G go to the ends, PgUp and PgDn by a page.");
    add_help_line(page, "Tab", "Move between the list and its details.");
    add_help_line(page, "Esc", "Go back to the list, or clear the filter.");
    add_help(page, cu_common_actions);
    cu_page_line(page, CU_ROLE_DIM, "%s active in this shell   %s selected for new shells   %s marked",
                 cu_sign(CU_SIGN_ACTIVE), cu_sign(CU_SIGN_SELECTED), cu_sign(CU_SIGN_MARKED));
    cu_browser_draw_page(&app->help, area, title, page);
}

static CuPage *message_page(const CuApp *app, int width) {
    CuPage *page = cu_page_new(width);
    g_auto(GStrv) lines = g_strsplit(app->message ? app->message : "", "\n", -1);
    for (char **line = lines; *line; line++)
        cu_page_line(page, app->message_role, "%s", *line);
    if (app->command) {
        cu_page_add(page, CU_ROLE_DIM, "$ ");
        cu_page_line(page, CU_ROLE_ACCENT, "%s", app->command);
    }
    return page;
}

static void paint_body(CuApp *app, CuRect screen) {
    g_autoptr(CuPage) message = message_page(app, screen.width - 2);
    const int message_rows = MIN((int)message->lines->len, MOST_MESSAGE_ROWS);
    const CuRect area = {TOP_ROWS, 0, screen.height - TOP_ROWS - message_rows - 1, screen.width};
    if (app->helping)
        paint_help(app, area);
    else
        app->pane->view->draw(app, app->pane->state, &app->pane->browser, area);
    cu_canvas_page((CuRect){area.top + area.height, 1, message_rows, screen.width - 2}, message, 0);
    paint_key_bar(app, (CuRect){screen.height - 1, 0, 1, screen.width});
}

void cu_chrome_paint(CuApp *app) {
    const CuRect screen = {0, 0, LINES, COLS};
    erase();
    if (screen.width < LEAST_COLUMNS || screen.height < LEAST_ROWS) {
        cu_canvas_text(screen, 0, 0, CU_ROLE_WARN, "Too small. q quits.");
    } else {
        paint_top(app, screen);
        if (app->machine)
            paint_body(app, screen);
        else
            cu_canvas_text(screen, TOP_ROWS + 1, 2, CU_ROLE_DIM, "Looking for toolkits...");
    }
    refresh();
}
