/* The Install view's two pages: the releases, and the components of one. */
#include "core/base/text.h"
#include "tui/render/install.h"
#include "tui/render/table.h"
#include "tui/screen/views/install.h"

/* Too few for the column of reasons, which the details give anyway. */
enum { RELEASES_COLUMNS = 54 };

static void render_lines(CuPage *page, CuRole role, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        cu_page_line(page, role, "%s", *line);
    cu_page_gap(page);
}

static void render_work(CuPage *page, const CuInstallView *view) {
    if (view->failure)
        render_lines(page, CU_ROLE_BAD, view->failure);
    if (!view->work)
        return;
    g_autofree char *progress = cu_progress_text(view->work->progress);
    if (view->removal) {
        cu_page_line(page, CU_ROLE_HEADING, "Removing %s", view->removal->toolkit->id);
    } else {
        cu_page_line(page, CU_ROLE_HEADING, "Installing CUDA %s",
                     cu_version_text(view->work->plan->release).text);
        cu_render_progress_bar(page, view->work->progress);
        cu_page_line(page, CU_ROLE_PLAIN, "%s", progress);
    }
    cu_page_gap(page);
}

static void render_source(CuPage *page, const CuInstallView *view) {
    const CuTask *listing = view->listing;
    if (!listing) {
        cu_page_line(page, CU_ROLE_PLAIN,
                     "Press l to list the releases on NVIDIA's site, or s for another source.");
    } else if (listing->error) {
        render_lines(page, CU_ROLE_BAD, listing->error->message);
        cu_page_line(page, CU_ROLE_PLAIN, "Press l to try again, or s for another source.");
    } else if (!view->offered) {
        cu_page_line(page, CU_ROLE_DIM, "Reading the list of releases%s", cu_sign(CU_SIGN_ELLIPSIS));
    } else {
        cu_page_label(page, "from");
        cu_page_line(page, CU_ROLE_PLAIN, "%s, %s", cu_source_names[view->source], view->offered->origin);
    }
}

static void render_release(CuPage *page, const CuContext *context, const CuAvailable *release) {
    g_autofree char *root =
        release->installed ? cu_context_abbreviate(context, release->installed->root) : NULL;
    cu_page_label(page, "has");
    cu_page_line(page, CU_ROLE_PLAIN, "%s",
                 release->can_compile ? "the compiler, headers and libraries" : "runtime libraries only");
    cu_page_label(page, "runs here");
    cu_page_line(page, CU_ROLE_PLAIN, "%s: %s", cu_runs_name(release->fitness.runs), release->fitness.reason);
    cu_page_label(page, "installed");
    if (root)
        cu_page_line(page, CU_ROLE_GOOD, "%s", root);
    else
        cu_page_line(page, CU_ROLE_PLAIN, "no");
    /* At 80 columns the footer has no room for these keys. */
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_DIM, "Enter picks its components. s changes the source; l lists again.");
}

static void draw_releases(CuApp *app, CuInstallView *view, CuBrowser *browser, CuRect area) {
    g_autoptr(GArray) releases = cu_available_list(app->machine, view->offered);
    const guint listed = releases->len;
    for (guint i = listed; i-- > 0;)
        if (!cu_browser_matches(browser,
                                cu_version_text(g_array_index(releases, CuAvailable, i).version).text))
            g_array_remove_index(releases, i);
    for (guint i = 0; view->returns && i < releases->len; i++)
        if (cu_version_compare(g_array_index(releases, CuAvailable, i).version, view->release) == 0)
            browser->cursor = (int)i;
    view->returns = false;
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    list->width = MIN(list->width, RELEASES_COLUMNS);
    cu_render_available(list, releases);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    view->current = releases->len ? g_array_index(releases, CuAvailable, browser->cursor) : (CuAvailable){0};
    if (!releases->len)
        details->width = cu_rect_inside(area).width;
    render_work(details, view);
    render_source(details, view);
    if (!releases->len) {
        if (listed)
            cu_page_line(details, CU_ROLE_DIM, "No release matches the filter. Esc clears it.");
        cu_browser_draw_page(browser, area, "Install", details);
        return;
    }
    g_autofree char *title = g_strconcat("CUDA ", cu_version_text(view->current.version).text, NULL);
    render_release(details, app->context, &view->current);
    cu_browser_draw(browser, area, "Releases", list, title, details);
}

static void render_components(CuPage *page, const CuInstallView *view) {
    const CuChoice *choice = view->choice;
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "");
    cu_table_column(table, CU_COLUMN_FIXED, "COMPONENT");
    cu_table_column(table, CU_COLUMN_NUMBER, "DOWNLOAD");
    cu_table_column(table, CU_COLUMN_PROSE, "WHAT IT IS");
    for (guint i = 0; cu_offer_at(i); i++) {
        const CuOffer *offer = cu_offer_at(i);
        const bool has = cu_choice_has(choice, offer);
        cu_table_cell(table, cu_choice_why_fixed(choice, offer) ? CU_ROLE_DIM : CU_ROLE_ACCENT, "[%s]",
                      has ? "x" : " ");
        cu_table_cell(table, has ? CU_ROLE_STRONG : CU_ROLE_PLAIN, "%s", offer->name);
        const gint64 bytes = view->sizes ? g_array_index(view->sizes, gint64, i) : -1;
        g_autofree char *size = bytes >= 0 ? g_format_size((guint64)bytes) : g_strdup("-");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", size);
        cu_table_cell(table, CU_ROLE_DIM, "%s",
                      cu_strings_contain(choice->installed, offer->name) ? "installed" : offer->summary);
    }
    cu_page_table(page, table);
}

static void render_plan(CuPage *page, const CuApp *app, const CuInstallView *view) {
    const CuTask *planning = view->planning;
    if (planning->error)
        render_lines(page, CU_ROLE_BAD, planning->error->message);
    else if (planning->plan)
        cu_render_install_plan(page, app->context, planning->plan, false);
    else
        cu_page_line(page, CU_ROLE_DIM, "Making the plan%s", cu_sign(CU_SIGN_ELLIPSIS));
    g_autofree char *command = cu_install_view_command(app, view);
    cu_page_label(page, "command");
    cu_page_line(page, CU_ROLE_DIM, "%s", command);
}

/* Such as "default and more", or "full, installed". */
static char *describe_profile(const CuChoice *choice) {
    const bool is_installed =
        choice->installed_profile != CU_PROFILE_NONE && choice->installed_profile >= choice->profile;
    const CuProfile profile = is_installed ? choice->installed_profile : choice->profile;
    bool has_more = false;
    for (guint i = 0; cu_offer_at(i); i++)
        has_more |= cu_offer_at(i)->profile > profile && cu_choice_has(choice, cu_offer_at(i));
    return g_strconcat(cu_profile_names[profile], has_more ? " and more" : "",
                       is_installed && !choice->added->len ? ", installed" : "", NULL);
}

static void draw_components(CuApp *app, const CuInstallView *view, CuBrowser *browser, CuRect area) {
    g_autoptr(CuPage) list = cu_browser_new_list(area);
    render_components(list, view);
    g_autoptr(CuPage) details = cu_browser_new_details(browser, area, list);
    g_autofree char *profile = describe_profile(view->choice);
    g_autofree char *title =
        g_strdup_printf("Components of %s: %s", cu_version_text(view->release).text, profile);
    render_work(details, view);
    render_plan(details, app, view);
    cu_browser_draw(browser, area, title, list, "Plan", details);
}

void cu_install_view_draw(CuApp *app, void *state, CuBrowser *browser, CuRect area) {
    CuInstallView *view = state;
    if (view->choice)
        draw_components(app, view, browser, area);
    else
        draw_releases(app, view, browser, area);
}
