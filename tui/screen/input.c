#include "tui/screen/input.h"

#include "tui/screen/chrome.h"
#include "tui/screen/common_actions.h"
#include "tui/screen/keyboard.h"

#include <curses.h>

enum { TABS_ROW = 1, LONGEST_FILTER = 200, LONGEST_ANSWER = 4096, ASCII_DELETE = 127 };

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

static bool ends_line(int key) {
    return key == CU_KEY_ESCAPE || key == CU_KEY_ENTER;
}

static void edit_line(GString *line, int key, gsize longest) {
    if (key == CU_KEY_ESCAPE || key == CU_KEY_CONTROL('u'))
        g_string_truncate(line, 0);
    else if ((key == CU_KEY(KEY_BACKSPACE) || key == ASCII_DELETE || key == '\b') && line->len)
        g_string_truncate(line, (gsize)(g_utf8_prev_char(line->str + line->len) - line->str));
    else if (key > 0 && g_unichar_isprint((gunichar)key) && line->len < longest)
        g_string_append_unichar(line, (gunichar)key);
}

static void edit_filter(CuApp *app, int key) {
    CuBrowser *browser = &app->pane->browser;
    const gsize old_length = browser->filter->len;
    edit_line(browser->filter, key, LONGEST_FILTER);
    if (key < 0)
        cu_browser_key(browser, key);
    if (browser->filter->len != old_length)
        browser->cursor = browser->scroll = 0;
    app->filtering = !ends_line(key);
}

static void edit_answer(CuApp *app, int key) {
    CuPrompt *prompt = &app->prompt;
    edit_line(prompt->text, key, LONGEST_ANSWER);
    if (!ends_line(key))
        return;
    g_autofree char *answer = g_strstrip(g_strdup(prompt->text->str));
    prompt->label = NULL;
    if (*answer)
        prompt->on_enter(app, prompt->data, answer);
}

static bool is_view_number(int key) {
    return key >= '1' && key <= '9';
}

static void handle_view_key(CuApp *app, int key) {
    CuBrowser *browser = &app->pane->browser;
    const guint current = (guint)(app->pane - app->panes);
    if (run_action(app, app->pane->view->actions, key) || run_action(app, cu_common_actions, key) ||
        cu_browser_key(browser, key))
        return;
    if (is_view_number(key))
        cu_app_show(app, (guint)(key - '1'));
    else if (key == CU_KEY(KEY_RIGHT))
        cu_app_show(app, (current + 1) % app->pane_count);
    else if (key == CU_KEY(KEY_LEFT))
        cu_app_show(app, (current + app->pane_count - 1) % app->pane_count);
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
    else if (app->prompt.label)
        edit_answer(app, key);
    else if (app->filtering)
        edit_filter(app, key);
    else
        handle_view_key(app, key);
}

static void handle_mouse(CuApp *app) {
    MEVENT event;
    if (getmouse(&event) != OK || app->on_yes || app->prompt.label)
        return;
    CuBrowser *browser = app->helping ? &app->help : &app->pane->browser;
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED)) {
        cu_browser_mouse(browser, event.y, event.x, event.bstate & BUTTON4_PRESSED ? -1 : 1);
    } else if (event.bstate & BUTTON1_PRESSED && event.y == 0 && event.x >= app->problems_start) {
        app->filtering = app->helping = false;
        cu_app_show_view(app, &cu_view_doctor);
    } else if (event.bstate & BUTTON1_PRESSED && event.y != TABS_ROW) {
        cu_browser_mouse(browser, event.y, event.x, 0);
    } else if (event.bstate & BUTTON1_PRESSED) {
        guint index = 0;
        while (index < app->pane_count && event.x >= app->panes[index].tab_end)
            index++;
        app->filtering = app->helping = false;
        cu_app_show(app, index);
    }
}

static void paste_into_line(CuApp *app, const GString *pasted) {
    g_autofree char *text = g_utf8_make_valid(pasted->str, (gssize)MIN(pasted->len, LONGEST_ANSWER));
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_unichar_isspace(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at);
        if (g_unichar_isprint(character))
            handle_key(app, (int)character);
    }
}

/* Pasted text is never taken for keys. It declines a question. */
static void handle_paste(CuApp *app, const CuInput *input) {
    g_autoptr(GString) text = cu_keyboard_read_paste(input);
    const CuView *view = app->pane->view;
    if (app->filtering || app->prompt.label)
        paste_into_line(app, text);
    else if (view->paste && !app->on_yes && !app->helping)
        view->paste(app, app->pane->state, text);
    else
        cu_app_say(app, CU_ROLE_WARN, NULL,
                   "Pasted text was ignored. To have a log explained, paste it in Doctor.");
}

static bool has_action(const CuAction *actions, int key) {
    for (const CuAction *action = actions; action && action->run; action++)
        if (action->key == key)
            return true;
    return false;
}

static bool means_something(const CuView *view, int key) {
    CuBrowser trial = {0};
    return !g_unichar_isprint((gunichar)key) || is_view_number(key) || has_action(view->actions, key) ||
           has_action(cu_common_actions, key) || cu_browser_key(&trial, key);
}

/* Not every terminal marks a paste. Keys also come several at once, when they are typed ahead or over a slow
   link, but each of those means something where it arrives, and text has letters that do not. */
static bool looks_pasted(const CuApp *app, const CuInput *input) {
    const CuView *view = app->pane->view;
    bool is_typing = app->filtering || app->prompt.label;
    for (guint i = 0; input->count > 1 && i < input->count; i++) {
        const int key = (int)input->characters[i];
        const bool is_early_answer = key == 'y' && i == input->count - 1;
        if (is_typing)
            is_typing = !ends_line(key);
        else if (!means_something(view, key) && !is_early_answer)
            return true;
        else if (is_view_number(key) && (guint)(key - '1') < app->pane_count)
            view = app->panes[key - '1'].view;
        else
            is_typing = key == '/' && view->filterable;
    }
    return input->count == CU_MOST_CHARACTERS;
}

static void handle_characters(CuApp *app, const CuInput *input) {
    if (looks_pasted(app, input)) {
        handle_paste(app, input);
        return;
    }
    for (guint i = 0; i < input->count && !app->quitting; i++) {
        /* A key may act on what the paint lays out. */
        if (i > 0)
            cu_chrome_paint(app);
        handle_key(app, (int)input->characters[i]);
        /* What was sent before a question was shown is no answer to it. */
        if (app->on_yes) {
            flushinp();
            return;
        }
    }
}

bool cu_input_handle_next(CuApp *app) {
    const CuInput input = cu_keyboard_read();
    if (input.kind == CU_INPUT_NONE)
        return false;
    if (input.kind == CU_INPUT_PASTE)
        handle_paste(app, &input);
    else if (input.kind == CU_INPUT_CHARACTERS)
        handle_characters(app, &input);
    else if (input.function_key == KEY_MOUSE)
        handle_mouse(app);
    else if (input.function_key == KEY_ENTER)
        handle_key(app, CU_KEY_ENTER);
    else if (input.function_key != KEY_RESIZE)
        handle_key(app, CU_KEY(input.function_key));
    return true;
}
