#include "core/doctor/doctor.h"

#include "core/base/text.h"
#include "tui/render/findings.h"
#include "tui/render/table.h"
#include "tui/screen/app.h"

typedef struct {
    GPtrArray *findings;      /* NULL until the view is first drawn, and again after a reload */
    const CuFinding *current; /* under the cursor, as last drawn */
} State;

static void render_list(CuPage *page, const GPtrArray *findings) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "SEVERITY");
    cu_table_column(table, CU_COLUMN_FIXED, "PROBLEM");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "FIX");
    CU_EACH (const CuFinding *, finding, findings) {
        cu_table_cell(table, cu_severity_role(finding->severity), "%s", cu_severity_name(finding->severity));
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", cu_code_name(finding->code));
        cu_table_cell(table, CU_ROLE_DIM, "%s",
                      cu_finding_cure(finding, CU_FIX_SELECT) ? "Enter" : "by hand");
    }
    cu_page_table(page, table);
}

static void draw_healthy(CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(cu_rect_inside(area).width);
    cu_page_line(page, CU_ROLE_GOOD, "%s No problem found.", cu_sign(CU_SIGN_OK));
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_DIM,
                 "Checked: this shell's variables, the driver, the toolkit in use, Python's wheels and this "
                 "folder's builds.");
    cu_page_line(page, CU_ROLE_DIM, "For a build that fails: make 2>&1 | cuenv explain");
    cu_browser_draw_page(browser, area, "Doctor", page);
}

static void draw(CuApp *app, void *data, CuBrowser *browser, CuRect area) {
    State *state = data;
    if (!state->findings)
        state->findings = cu_doctor_examine(app->machine->inventory, NULL, NULL);
    if (!state->findings->len) {
        draw_healthy(browser, area);
        return;
    }
    const CuSplit split = cu_browser_begin(browser, area, (int)state->findings->len);
    g_autoptr(CuPage) list = cu_page_new(split.list.width);
    g_autoptr(CuPage) details = cu_page_new(split.details.width);
    state->current = state->findings->pdata[browser->cursor];
    render_list(list, state->findings);
    cu_render_finding_details(details, app->machine->inventory->context, state->current);
    cu_browser_draw(browser, "Doctor", list, "Cause and fix", details);
}

static void forget(CuApp *app G_GNUC_UNUSED, void *data) {
    State *state = data;
    g_clear_pointer(&state->findings, g_ptr_array_unref);
    state->current = NULL;
}

static const CuToolkit *toolkit_of_fix(const CuApp *app, const State *state) {
    const CuFixStep *step = state->current ? cu_finding_cure(state->current, CU_FIX_SELECT) : NULL;
    return step ? cu_inventory_find_id(app->machine->inventory, step->toolkit) : NULL;
}

static const char *why_no_fix(CuApp *app, void *data) {
    const State *state = data;
    if (!state->current)
        return "There is nothing to fix.";
    return toolkit_of_fix(app, state) ? NULL : "This fix is not a selection: follow its text.";
}

static void apply_fix(CuApp *app, void *state) {
    cu_app_select(app, toolkit_of_fix(app, state));
}

static const CuAction actions[] = {
    {CU_KEY_ENTER, "fix", "Apply a fix that is a selection: write cuenv.sh.", apply_fix, why_no_fix},
    {0},
};

const CuView cu_view_doctor = {
    .title = "Doctor",
    .state_size = sizeof(State),
    .actions = actions,
    .draw = draw,
    .forget = forget,
};
