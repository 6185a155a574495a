#include "tui/screen/canvas.h"

#include "core/base/text.h"

#include <curses.h>
#include <string.h>

static attr_t styles[CU_ROLE_COUNT];

void cu_canvas_set_theme(CuTheme theme) {
    static const attr_t weights[CU_ROLE_COUNT] = {
        [CU_ROLE_DIM] = A_DIM, [CU_ROLE_STRONG] = A_BOLD, [CU_ROLE_HEADING] = A_BOLD, [CU_ROLE_BAD] = A_BOLD};
    static const short colours[][CU_ROLE_COUNT] = {
        [CU_THEME_DARK] = {-1, -1, -1, COLOR_CYAN, COLOR_CYAN, COLOR_GREEN, COLOR_YELLOW, COLOR_RED},
        [CU_THEME_LIGHT] = {-1, -1, -1, COLOR_BLUE, COLOR_BLUE, COLOR_GREEN, COLOR_MAGENTA, COLOR_RED},
    };
    const bool coloured =
        theme != CU_THEME_MONO && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (CuRole role = 0; role < CU_ROLE_COUNT; role++) {
        const bool has_pair = coloured && init_pair((short)(role + 1), colours[theme][role], -1) == OK;
        styles[role] = weights[role] | (has_pair ? (attr_t)COLOR_PAIR((int)role + 1) : 0);
    }
}

static int put(CuRect area, int row, int column, attr_t style, const char *text) {
    if (row < 0 || row >= area.height || column < 0 || column >= area.width)
        return column;
    g_autofree char *ascii = cu_text_is_unicode() ? NULL : g_str_to_ascii(text, "C");
    const char *shown = ascii ? ascii : text;
    const char *end = cu_text_fit(shown, area.width - column);
    const bool clipped = end[strspn(end, " ")] != '\0';
    if (clipped) /* leave a column for the ellipsis */
        end = cu_text_fit(shown, area.width - column - 1);
    attrset((int)style);
    mvaddnstr(area.top + row, area.left + column, shown, (int)(end - shown));
    if (clipped)
        addstr(cu_sign(CU_SIGN_ELLIPSIS));
    attrset(A_NORMAL);
    return column + cu_text_width(shown);
}

int cu_canvas_text(CuRect area, int row, int column, CuRole role, const char *text) {
    return put(area, row, column, styles[role], text);
}

int cu_canvas_highlight(CuRect area, int row, int column, CuRole role, const char *text) {
    return put(area, row, column, styles[role] | A_REVERSE, text);
}

void cu_canvas_line(CuRect area, int row, const GPtrArray *line, bool highlighted) {
    const attr_t highlight = styles[CU_ROLE_ACCENT] | A_REVERSE;
    int column = 0;
    if (highlighted && row < area.height)
        mvhline(area.top + row, area.left, ' ' | highlight, area.width);
    CU_EACH (const CuSpan *, span, line)
        column = put(area, row, column, highlighted ? highlight : styles[span->role], span->text);
}

void cu_canvas_page(CuRect area, const CuPage *page, int first) {
    for (int row = 0; row < area.height && first + row < (int)page->lines->len; row++)
        cu_canvas_line(area, row, page->lines->pdata[first + row], false);
}

static void draw_edge(CuRect area, int row, attr_t style, const char *const signs[3]) {
    g_autoptr(GString) edge = g_string_new(signs[0]);
    for (int column = 2; column < area.width; column++)
        g_string_append(edge, signs[1]);
    put(area, row, 0, style, g_string_append(edge, signs[2])->str);
}

void cu_canvas_frame(CuRect area, const char *title, const char *note, bool focused) {
    static const char *const signs[2][3][3] = {
        {{"+", "-", "+"}, {"|", " ", "|"}, {"+", "-", "+"}},
        {{"╭", "─", "╮"}, {"│", " ", "│"}, {"╰", "─", "╯"}},
    };
    const CuRole role = focused ? CU_ROLE_ACCENT : CU_ROLE_DIM;
    const char *const(*rows)[3] = signs[cu_text_is_unicode()];
    draw_edge(area, 0, styles[role], rows[0]);
    for (int row = 1; row < area.height - 1; row++) {
        /* Several times quicker than spaces written as text. */
        mvhline(area.top + row, area.left, ' ', area.width);
        put(area, row, 0, styles[role], rows[1][0]);
        put(area, row, area.width - 1, styles[role], rows[1][2]);
    }
    draw_edge(area, area.height - 1, styles[role], rows[2]);
    const CuRect edge = {area.top, area.left + 1, area.height, area.width - 2};
    g_autofree char *safe = cu_text_printable(title);
    g_autofree char *padded = g_strconcat(" ", safe, " ", NULL);
    cu_canvas_text(edge, 0, 0, focused ? CU_ROLE_HEADING : CU_ROLE_STRONG, padded);
    if (note)
        cu_canvas_text(edge, area.height - 1, edge.width - cu_text_width(note) - 1, role, note);
}
