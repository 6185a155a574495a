#include "tui/render/toolkits.h"

#include "core/base/text.h"
#include "tui/screen/app.h"

typedef struct {
    const CuToolkit *current; /* under the cursor, as last drawn */
    bool placed;              /* the cursor has been put on the active toolkit */
} State;

static GPtrArray *filter_toolkits(const CuApp *app, const CuBrowser *browser) {
    GPtrArray *shown = g_ptr_array_new();
    CU_EACH (CuToolkit *, toolkit, app->machine->inventory->toolkits) {
        g_autofree char *text = g_strjoin(" ", cu_version_text(toolkit->version).text,
                                          cu_origin_name(toolkit->origin), toolkit->root, NULL);
        if (cu_browser_matches(browser, text) || g_str_equal(browser->filter->str, toolkit->id))
            g_ptr_array_add(shown, toolkit);
    }
    return shown;
}

static void draw_welcome(CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    cu_render_unreachable(page);
    cu_render_no_toolkits(page);
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_PLAIN, "Or get one here, in the Install view: press its number.");
    cu_browser_draw_page(browser, area, "Toolkits", page);
}

static void draw(CuApp *app, void *data, CuBrowser *browser, CuRect area) {
    State *state = data;
    g_autoptr(GPtrArray) shown = filter_toolkits(app, browser);
    guint index = 0;
    if (!state->placed && g_ptr_array_find(shown, app->machine->active, &index))
        browser->cursor = (int)index;
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    cu_render_toolkit_list(list, app->machine, shown, app->marked);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    *state = (State){shown->len ? shown->pdata[browser->cursor] : NULL, true};
    if (app->machine->inventory->toolkits->len == 0) {
        draw_welcome(browser, area);
        return;
    }
    g_autofree char *title = state->current ? cu_toolkit_describe(state->current) : g_strdup("No match");
    cu_render_unreachable(details);
    if (state->current) {
        cu_render_toolkit(details, app->machine, state->current);
        cu_page_gap(details);
        cu_render_toolkit_files(details, app->context, state->current);
    } else {
        cu_page_line(details, CU_ROLE_DIM, "No toolkit matches the filter. Esc clears it.");
    }
    cu_browser_draw(browser, area, "Toolkits", list, title, details);
}

static void forget(CuApp *app G_GNUC_UNUSED, void *state) {
    ((State *)state)->current = NULL;
}

static const char *why_no_toolkit(CuApp *app G_GNUC_UNUSED, void *state) {
    return ((const State *)state)->current ? NULL : "There is no toolkit under the cursor.";
}

static void select_toolkit(CuApp *app, void *state) {
    cu_app_select(app, ((const State *)state)->current);
}

static void select_none(CuApp *app, void *state G_GNUC_UNUSED) {
    cu_app_select(app, NULL);
}

static const char *why_no_selection(CuApp *app, void *state G_GNUC_UNUSED) {
    return app->machine->selected ? NULL : "No toolkit is selected.";
}

static void mark(CuApp *app, void *state) {
    const char *id = ((const State *)state)->current->id;
    if (!g_hash_table_remove(app->marked, id))
        g_hash_table_add(app->marked, g_strdup(id));
    app->pane->browser.cursor++;
}

static const CuAction actions[] = {
    {CU_KEY_ENTER, "select", "Switch to this toolkit: write cuenv.sh.", select_toolkit, why_no_toolkit},
    {' ', "mark", "Mark it, to compare or race only the marked ones.", mark, why_no_toolkit},
    {'u', "unselect", "Select none: write a cuenv.sh that undoes the switch.", select_none, why_no_selection},
    {0},
};

const CuView cu_view_toolkits = {
    .title = "Toolkits",
    .state_size = sizeof(State),
    .actions = actions,
    .filterable = true,
    .draw = draw,
    .forget = forget,
};
