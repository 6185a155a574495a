#include "tui/screen/top_line.h"

#include "core/base/text.h"
#include "tui/render/findings.h"
#include "tui/render/toolkits.h"

/* From the most words to the fewest. */
typedef enum {
    WORDING_FULL,
    WORDING_NO_NAME,
    WORDING_SIGNS,
    WORDING_SHORT_GPU,
    WORDING_NO_GPU,
    WORDING_COUNT
} Wording;

static void add_toolkit(CuPage *page, Wording wording, CuSign sign, const char *label,
                        const CuToolkit *toolkit) {
    cu_page_add(page, CU_ROLE_ACCENT, " %s ", cu_sign(sign));
    if (wording < WORDING_SIGNS)
        cu_page_add(page, CU_ROLE_DIM, "%s ", label);
    cu_page_add(page, toolkit ? CU_ROLE_STRONG : CU_ROLE_PLAIN, "%s ",
                toolkit ? cu_version_text(toolkit->version).text : "none");
}

static void add_torch(CuPage *page, Wording wording, const json_t *torch) {
    const char *cuda = cu_json_get_text(torch, "cuda");
    cu_page_add(page, CU_ROLE_DIM, " torch ");
    cu_page_add(page, CU_ROLE_STRONG, "%s ", cu_json_get_text(torch, "version"));
    if (cuda)
        cu_page_add(page, CU_ROLE_DIM, wording >= WORDING_SIGNS ? "(%s) " : "(CUDA %s) ", cuda);
    else
        cu_page_add(page, CU_ROLE_DIM, "(no CUDA) ");
}

static void add_driver(CuPage *page, Wording wording, const CuDriver *driver) {
    static const char maker[] = "NVIDIA ";
    g_autoptr(GPtrArray) no_gpus = g_ptr_array_new();
    CuDriver shown = *driver;
    if (wording >= WORDING_SHORT_GPU)
        shown.gpus = no_gpus;
    cu_render_driver(page, &shown);
    const char *name = driver->gpus->len ? ((const CuGpu *)driver->gpus->pdata[0])->name : NULL;
    if (wording == WORDING_SHORT_GPU && name)
        cu_page_add(page, CU_ROLE_STRONG, "  %s",
                    g_str_has_prefix(name, maker) ? name + sizeof maker - 1 : name);
}

static CuPage *new_state(const CuApp *app, Wording wording, int width) {
    CuPage *page = cu_page_new(width);
    if (wording == WORDING_FULL)
        cu_page_add(page, CU_ROLE_HEADING, " cuenv ");
    if (!app->machine)
        return page;
    add_toolkit(page, wording, CU_SIGN_ACTIVE, "active", app->machine->active);
    if (app->machine->selected)
        add_toolkit(page, wording, CU_SIGN_SELECTED, "selected", app->machine->selected);
    const json_t *torch = json_object_get(app->checkup->answer, "torch");
    if (json_is_object(torch))
        add_torch(page, wording, torch);
    cu_page_add(page, CU_ROLE_PLAIN, " ");
    add_driver(page, wording, app->machine->driver);
    return page;
}

static void add_problems(CuPage *page, const CuInquiry *checkup) {
    if (!checkup->findings) {
        cu_page_add(page, checkup->error ? CU_ROLE_WARN : CU_ROLE_DIM,
                    checkup->error ? "not checked" : "checking");
        return;
    }
    guint count = 0;
    CuSeverity worst = CU_SEVERITY_INFO;
    CU_EACH (const CuFinding *, finding, checkup->findings) {
        count += finding->severity != CU_SEVERITY_INFO;
        worst = MAX(worst, finding->severity);
    }
    if (count)
        cu_page_add(page, cu_severity_role(worst), "! %u %s", count, count == 1 ? "problem" : "problems");
    else
        cu_page_add(page, CU_ROLE_GOOD, "%s no problem", cu_sign(CU_SIGN_OK));
}

void cu_top_line_paint(CuApp *app, CuRect row) {
    g_autoptr(CuPage) problems = cu_page_new(0);
    if (app->machine)
        add_problems(problems, app->checkup);
    const int width = cu_page_used_width(problems);
    app->problems_start = row.width - width - 1;
    cu_canvas_page((CuRect){row.top, app->problems_start, 1, width}, problems, 0);
    row.width = app->problems_start - 1;
    for (Wording wording = 0; wording < WORDING_COUNT; wording++) {
        g_autoptr(CuPage) state = new_state(app, wording, row.width);
        if (cu_page_used_width(state) <= row.width || wording == WORDING_COUNT - 1) {
            cu_canvas_page(row, state, 0);
            return;
        }
    }
}
