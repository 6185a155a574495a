#include "tui/screen/app.h"

static void draw(CuApp *app G_GNUC_UNUSED, void *state G_GNUC_UNUSED, CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) page = cu_page_new(0);
    cu_page_line(page, CU_ROLE_DIM, "This view is not built yet.");
    cu_browser_draw_page(browser, area, "Install", page);
}

const CuView cu_view_install = {.title = "Install", .draw = draw};
