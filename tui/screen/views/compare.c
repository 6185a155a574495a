#include "tui/render/compare.h"

#include "core/base/text.h"
#include "tui/render/toolkits.h"
#include "tui/render/usage.h"
#include "tui/screen/app.h"

typedef struct {
    bool differences_only;
    bool of_shell;
    guint first; /* the toolkit in the first column */
    bool hides_more;
} State;

static char *render_toolkits(CuPage *page, CuApp *app, State *state) {
    g_autoptr(GPtrArray) marked = cu_app_marked(app);
    const GPtrArray *toolkits = marked->len > 1 ? marked : app->machine->inventory->toolkits;
    if (toolkits->len == 0) {
        cu_render_no_toolkits(page);
        return g_strdup("Compare");
    }
    state->first = MIN(state->first, toolkits->len - 1);
    const guint end = cu_render_comparison_from(page, toolkits, state->differences_only, state->first);
    state->hides_more = end < toolkits->len;
    if (state->first || state->hides_more)
        return g_strdup_printf("Toolkits %u-%u of %u (h and l show the others)", state->first + 1, end,
                               toolkits->len);
    return g_strdup(marked->len > 1 ? "The marked toolkits" : "All toolkits (mark two or more to narrow)");
}

static void draw(CuApp *app, void *data, CuBrowser *browser, CuRect area) {
    State *state = data;
    g_autoptr(CuPage) page = cu_page_new_uncut(cu_rect_inside(area).width);
    if (state->of_shell)
        cu_render_usage(page, app->machine->inventory, state->differences_only);
    g_autofree char *subject =
        state->of_shell ? g_strdup("What this shell would use") : render_toolkits(page, app, state);
    g_autofree char *title = g_strconcat(subject, state->differences_only ? ", differences only" : "", NULL);
    browser->pinned = state->of_shell ? 0 : CU_COMPARISON_HEADING_LINES;
    cu_browser_draw_page(browser, area, title, page);
}

static void go_left(CuApp *app G_GNUC_UNUSED, void *data) {
    State *state = data;
    state->first -= state->first > 0;
}

static void go_right(CuApp *app G_GNUC_UNUSED, void *data) {
    State *state = data;
    state->first += state->hides_more;
}

static void say_command(CuApp *app, const State *state) {
    g_autoptr(GString) command = g_string_new(state->of_shell ? "cuenv compare --shell" : "cuenv compare");
    g_autoptr(GPtrArray) marked = cu_app_marked(app);
    CU_EACH (const CuToolkit *, toolkit, marked)
        if (!state->of_shell && marked->len > 1)
            g_string_append_printf(command, " %s", toolkit->id);
    g_string_append(command, state->differences_only ? " --differences" : "");
    app->pane->browser.scroll = 0;
    cu_app_say(app, CU_ROLE_PLAIN, command->str, "%s", "");
}

static void toggle_differences(CuApp *app, void *data) {
    State *state = data;
    state->differences_only = !state->differences_only;
    say_command(app, state);
}

static void toggle_shell(CuApp *app, void *data) {
    State *state = data;
    state->of_shell = !state->of_shell;
    say_command(app, state);
}

static const CuAction actions[] = {
    {'d', "differences only", "Hide or show the rows that agree.", toggle_differences, NULL},
    {'s', "this shell",
     "Change between the installs and what this shell's compiler, linker and loader would take.",
     toggle_shell, NULL},
    {'h', NULL, "Show the toolkits to the left.", go_left, NULL},
    {'l', NULL, "Show the toolkits to the right.", go_right, NULL},
    {0},
};

const CuView cu_view_compare = {
    .title = "Compare", .state_size = sizeof(State), .actions = actions, .draw = draw};
