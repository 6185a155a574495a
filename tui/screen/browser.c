#include "tui/screen/browser.h"

#include "tui/screen/keyboard.h"

#include <curses.h>
#include <string.h>

enum { FAR = 1000000, WHEEL_LINES = 3 };

void cu_browser_clear(CuBrowser *browser) {
    g_string_free(browser->filter, TRUE);
    g_clear_pointer(&browser->row_lines, g_array_unref);
}

CuPage *cu_browser_new_list(CuRect area) {
    return cu_page_new_uncut(cu_rect_inside(area).width);
}

static CuSplit split_for(const CuBrowser *browser, CuRect area, const CuPage *list, int details_lines) {
    return cu_split_area(area, (CuContent){cu_page_used_width(list), (int)list->lines->len, details_lines,
                                           browser->details_width});
}

CuPage *cu_browser_new_details(CuBrowser *browser, CuRect area, const CuPage *list) {
    browser->count = (int)list->rows->len;
    browser->cursor = MAX(MIN(browser->cursor, browser->count - 1), 0);
    const CuSplit split = split_for(browser, area, list, 0);
    return cu_page_new_uncut(cu_rect_inside(split.details).width);
}

static void draw_details(CuBrowser *browser, const char *title, const CuPage *page, bool focused) {
    const CuRect inside = cu_rect_inside(browser->split.details);
    const int lines = (int)page->lines->len;
    browser->scroll = MAX(MIN(browser->scroll, lines - inside.height), 0);
    g_autofree char *note =
        g_strdup_printf(" %s%d-%d of %d ", focused ? "" : "Tab to scroll: ", browser->scroll + 1,
                        browser->scroll + inside.height, lines);
    cu_canvas_frame(browser->split.details, title, lines > inside.height ? note : NULL, focused);
    const int pinned = browser->pinned < inside.height ? browser->pinned : 0;
    cu_canvas_page((CuRect){inside.top, inside.left, pinned, inside.width}, page, 0);
    cu_canvas_page((CuRect){inside.top + pinned, inside.left, inside.height - pinned, inside.width}, page,
                   pinned + browser->scroll);
}

static int first_line_of_row(const CuPage *list, int row) {
    if (row >= (int)list->rows->len)
        return (int)list->lines->len;
    return (int)g_array_index(list->rows, guint, row);
}

static void draw_rows(CuBrowser *browser, const CuPage *list) {
    const CuRect inside = cu_rect_inside(browser->split.list);
    const int visible = MAX(inside.height - 1, 1);
    const int body = first_line_of_row(list, 0);
    const int lines = (int)list->lines->len - body;
    const int start = first_line_of_row(list, browser->cursor) - body;
    const int end = first_line_of_row(list, browser->cursor + 1) - body;
    browser->top = MIN(MAX(browser->top, end - visible), start);
    browser->top = MAX(MIN(browser->top, lines - visible), 0);
    if (body > 0)
        cu_canvas_line(inside, 0, list->lines->pdata[0], false);
    for (int line = browser->top; line < MIN(lines, browser->top + visible); line++)
        cu_canvas_line(inside, line - browser->top + 1, list->lines->pdata[body + line],
                       line >= start && line < end);
}

void cu_browser_draw(CuBrowser *browser, CuRect area, const char *list_title, const CuPage *list,
                     const char *details_title, const CuPage *details) {
    browser->split = split_for(browser, area, list, (int)details->lines->len);
    g_clear_pointer(&browser->row_lines, g_array_unref);
    browser->row_lines = g_array_ref(list->rows);
    g_autofree char *title =
        g_strconcat(list_title, browser->filter->len ? " /" : "", browser->filter->str, NULL);
    g_autofree char *note =
        g_strdup_printf(" %d of %d ", browser->count ? browser->cursor + 1 : 0, browser->count);
    cu_canvas_frame(browser->split.list, title, note, !browser->in_details);
    draw_rows(browser, list);
    draw_details(browser, details_title, details, browser->in_details);
}

void cu_browser_draw_page(CuBrowser *browser, CuRect area, const char *title, const CuPage *page) {
    browser->count = 0;
    browser->split = (CuSplit){{0}, area};
    draw_details(browser, title, page, true);
}

bool cu_browser_matches(const CuBrowser *browser, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *filter = g_utf8_casefold(browser->filter->str, -1);
    g_auto(GStrv) words = g_strsplit(filter, " ", -1);
    for (char **word = words; *word; word++)
        if (!strstr(folded, *word))
            return false;
    return true;
}

static bool scrolls_details(const CuBrowser *browser) {
    return browser->in_details || browser->split.list.height == 0;
}

static void move_by(CuBrowser *browser, int steps) {
    if (scrolls_details(browser)) {
        browser->scroll = CLAMP(browser->scroll + steps, 0, FAR);
        return;
    }
    browser->cursor = MAX(MIN(browser->cursor + steps, browser->count - 1), 0);
    browser->scroll = 0;
}

bool cu_browser_key(CuBrowser *browser, int key) {
    const CuRect focused = scrolls_details(browser) ? browser->split.details : browser->split.list;
    const int page = MAX(cu_rect_inside(focused).height - 1, 1);
    const struct {
        int keys[2];
        int steps;
    } moves[] = {
        {{CU_KEY(KEY_DOWN), 'j'}, 1},
        {{CU_KEY(KEY_UP), 'k'}, -1},
        {{CU_KEY(KEY_NPAGE), CU_KEY_CONTROL('f')}, page},
        {{CU_KEY(KEY_PPAGE), CU_KEY_CONTROL('b')}, -page},
        {{CU_KEY(KEY_END), 'G'}, FAR},
        {{CU_KEY(KEY_HOME), 'g'}, -FAR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (key == moves[i].keys[0] || key == moves[i].keys[1]) {
            move_by(browser, moves[i].steps);
            return true;
        }
    }
    if (key != '\t' && key != CU_KEY(KEY_BTAB))
        return false;
    browser->in_details = !browser->in_details;
    return true;
}

/* LINE counts from the first line after the titles. */
static int row_at_line(const GArray *row_lines, guint line) {
    guint row = 0;
    while (row + 1 < row_lines->len &&
           g_array_index(row_lines, guint, row + 1) <= g_array_index(row_lines, guint, 0) + line)
        row++;
    return (int)row;
}

void cu_browser_mouse(CuBrowser *browser, int row, int column, int steps) {
    const CuRect list = cu_rect_inside(browser->split.list);
    browser->in_details = !cu_rect_contains(browser->split.list, row, column);
    if (steps)
        move_by(browser, browser->in_details ? steps * WHEEL_LINES : steps);
    else if (!browser->in_details && row > list.top && row < list.top + list.height)
        move_by(browser, row_at_line(browser->row_lines, (guint)(browser->top + row - list.top - 1)) -
                             browser->cursor);
}
