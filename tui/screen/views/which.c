#include "tui/render/consumers.h"
#include "tui/screen/app.h"

typedef struct {
    GPtrArray *consumers;
    GPtrArray *mismatches;
    const CuConsumer *current;
} State;

static void draw(CuApp *app, void *data, CuBrowser *browser, CuRect area) {
    State *state = data;
    if (!state->consumers) {
        state->consumers = cu_consumers_predict(app->machine->inventory);
        state->mismatches = cu_usage_mismatches(app->machine->inventory);
    }
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    cu_render_consumer_list(list, state->consumers, false);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    state->current = state->consumers->pdata[browser->cursor];
    /* A small terminal shows only the first lines. */
    cu_render_agreement(details, state->consumers, state->mismatches);
    cu_page_gap(details);
    cu_render_consumer(details, app->context, state->current);
    cu_browser_draw(browser, area, "What each tool would take in this shell", list, state->current->title,
                    details);
}

static void enter(CuApp *app, void *state G_GNUC_UNUSED) {
    cu_app_say(app, CU_ROLE_PLAIN, "cuenv which", "%s", "");
}

static void forget(CuApp *app G_GNUC_UNUSED, void *data) {
    State *state = data;
    g_clear_pointer(&state->consumers, g_ptr_array_unref);
    g_clear_pointer(&state->mismatches, g_ptr_array_unref);
    state->current = NULL;
}

static const char *why_no_toolkit(CuApp *app G_GNUC_UNUSED, void *data) {
    const State *state = data;
    return state->current && state->current->toolkit ? NULL : "This tool would take no toolkit.";
}

static void select_toolkit(CuApp *app, void *state) {
    cu_app_select(app, ((const State *)state)->current->toolkit);
}

static const CuAction actions[] = {
    {CU_KEY_ENTER, "select for all", "Select this tool's toolkit, which steers the others to it.",
     select_toolkit, why_no_toolkit},
    {0},
};

const CuView cu_view_which = {.title = "Which",
                              .state_size = sizeof(State),
                              .actions = actions,
                              .draw = draw,
                              .enter = enter,
                              .forget = forget};
