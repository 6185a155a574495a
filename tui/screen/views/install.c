/* The Install view's keys. */
#include "tui/screen/views/install.h"

#include "tui/render/install.h"

/* The list comes unasked only from a source that the user has set up: passing through this view must not
   call on NVIDIA. */
static void enter(CuApp *app, void *state) {
    CuInstallView *view = state;
    if (view->has_source)
        return;
    view->has_source = true;
    view->source = cu_source_default(app->context, app->context->settings->channel);
    if (view->source == CU_SOURCE_CONDA || app->context->settings->mirror)
        cu_install_view_list(app, view, false);
}

static void forget(CuApp *app G_GNUC_UNUSED, void *state) {
    ((CuInstallView *)state)->current = (CuAvailable){0};
}

static void stop_picking(CuApp *app, CuInstallView *view) {
    cu_install_view_drop(app, view, &view->planning);
    g_clear_pointer(&view->choice, cu_choice_free);
    g_clear_pointer(&view->root, g_free);
    g_clear_pointer(&view->sizes, g_array_unref);
}

static void close_view(CuApp *app, void *state) {
    CuInstallView *view = state;
    stop_picking(app, view);
    cu_install_view_drop(app, view, &view->listing);
    cu_install_view_drop(app, view, &view->work);
    g_free(view->command);
    g_clear_pointer(&view->removal, cu_removal_free);
    g_free(view->failure);
}

static const char *busy(CuApp *app G_GNUC_UNUSED, void *state) {
    const CuInstallView *view = state;
    if (!view->work)
        return NULL;
    return view->removal ? "A removal is running" : "An install is running";
}

static char *describe_progress(CuApp *app G_GNUC_UNUSED, void *state) {
    const CuInstallView *view = state;
    if (view->removal)
        return g_strconcat("Removing ", view->removal->toolkit->id, NULL);
    g_autofree char *progress = cu_progress_text(view->work->progress);
    return g_strdup_printf("CUDA %s. %s", cu_version_text(view->work->plan->release).text, progress);
}

static const CuToolkit *own_install(const CuInstallView *view) {
    const CuToolkit *toolkit = view->current.installed;
    return toolkit && toolkit->origin == CU_ORIGIN_CUENV ? toolkit : NULL;
}

static void go_back(CuApp *app, void *state) {
    CuInstallView *view = state;
    CuBrowser *browser = &app->pane->browser;
    if (view->choice)
        view->returns = true;
    else
        g_string_truncate(browser->filter, 0);
    browser->in_details = false;
    browser->scroll = 0;
    stop_picking(app, view);
}

static void pick_release(CuApp *app, CuInstallView *view) {
    view->release = view->current.version;
    view->root = own_install(view) ? g_strdup(own_install(view)->root) : NULL;
    view->choice = cu_choice_new(view->root);
    app->pane->browser.cursor = app->pane->browser.scroll = 0;
    app->pane->browser.in_details = false;
    g_clear_pointer(&view->failure, g_free);
    cu_install_view_plan(app, view);
}

static const char *why_not_install(CuApp *app G_GNUC_UNUSED, void *state) {
    const CuInstallView *view = state;
    if (!view->choice && !view->current.version.count && view->listing && !cu_task_is_over(view->listing))
        return "The list of releases is not here yet.";
    if (!view->choice)
        return view->current.version.count ? NULL : "There is no release under the cursor.";
    if (view->work)
        return "One install or removal runs at a time. c cancels the one that is running.";
    if (view->planning->error)
        return "There is no plan for this choice: the reason is beside the list.";
    return view->planning->state == CU_TASK_ASKING ? NULL : "The plan is not ready yet.";
}

static void start_install(CuApp *app, void *state) {
    if (why_not_install(app, state))
        return;
    cu_install_view_confirm(app, state);
    go_back(app, state);
}

static void install(CuApp *app, void *state) {
    CuInstallView *view = state;
    if (!view->choice) {
        pick_release(app, view);
        return;
    }
    const gint64 bytes = cu_install_plan_download_bytes(view->planning->plan);
    g_autofree char *size = g_format_size((guint64)bytes);
    g_autofree char *question = g_strdup_printf("Accept NVIDIA's licence, and fetch %s for CUDA %s?", size,
                                                cu_version_text(view->release).text);
    if (!cu_install_plan_is_installed(view->planning->plan))
        cu_app_confirm(app, question, start_install, view);
    else
        start_install(app, view);
}

static const char *why_not_picking(CuApp *app G_GNUC_UNUSED, void *state) {
    return ((const CuInstallView *)state)->choice ? NULL : "Pick a release first, with Enter.";
}

static const char *why_not_listing(CuApp *app G_GNUC_UNUSED, void *state) {
    return ((const CuInstallView *)state)->choice ? "Go back to the releases first, with Esc." : NULL;
}

static const CuOffer *current_offer(const CuApp *app) {
    return cu_offer_at((guint)app->pane->browser.cursor);
}

static const char *why_not_toggle(CuApp *app, void *state) {
    const CuInstallView *view = state;
    return view->choice ? cu_choice_why_fixed(view->choice, current_offer(app)) : why_not_picking(app, state);
}

static void toggle(CuApp *app, void *state) {
    CuInstallView *view = state;
    cu_choice_toggle(view->choice, current_offer(app), view->planning->plan);
    cu_install_view_plan(app, view);
}

static void next_profile(CuApp *app, void *state) {
    cu_choice_next_profile(((CuInstallView *)state)->choice);
    cu_install_view_plan(app, state);
}

static void list_from(CuApp *app, CuInstallView *view, bool refresh) {
    g_autofree char *command = g_strconcat("cuenv available --from ", cu_source_names[view->source],
                                           refresh ? " --refresh" : "", NULL);
    cu_install_view_list(app, view, refresh);
    cu_app_say(app, CU_ROLE_PLAIN, command, "The source is %s.", cu_source_names[view->source]);
}

static void list_again(CuApp *app, void *state) {
    list_from(app, state, true);
}

static void next_source(CuApp *app, void *state) {
    CuInstallView *view = state;
    view->source = cu_source_names[view->source + 1] ? view->source + 1 : CU_SOURCE_CONDA;
    list_from(app, view, false);
}

static const char *why_not_cancel(CuApp *app G_GNUC_UNUSED, void *state) {
    const CuInstallView *view = state;
    return view->work && !view->removal ? NULL : "No install is running.";
}

static void cancel(CuApp *app, void *state) {
    CuInstallView *view = state;
    cu_install_view_drop(app, view, &view->work);
    cu_app_reload(app);
    cu_app_say(app, CU_ROLE_WARN, view->command,
               "Cancelled. The next try goes on from here; `cuenv cache clean` frees what was fetched.");
}

static const char *why_not_remove(CuApp *app, void *state) {
    const CuInstallView *view = state;
    if (view->choice)
        return why_not_listing(app, state);
    if (view->work)
        return "One install or removal runs at a time.";
    if (!view->current.installed)
        return "This release is not installed.";
    return own_install(view) ? NULL : "cuenv did not install this toolkit, so it leaves it alone.";
}

static void start_removal(CuApp *app, void *state) {
    if (!why_not_remove(app, state))
        cu_install_view_remove(app, state, own_install(state));
}

/* A list that arrived while the question is open could move another toolkit under the cursor. */
static void remove_install(CuApp *app, void *state) {
    CuInstallView *view = state;
    const CuToolkit *toolkit = own_install(view);
    if (view->listing && !cu_task_is_over(view->listing))
        cu_install_view_drop(app, view, &view->listing);
    g_autofree char *root = cu_context_abbreviate(app->context, toolkit->root);
    g_autofree char *question =
        g_strdup_printf("Remove %s%s?", root,
                        toolkit == app->machine->selected ? ", which is selected, and select none" : "");
    cu_app_confirm(app, question, start_removal, view);
}

static const CuAction actions[] = {
    {CU_KEY_ENTER, "install", "Pick this release's components, and then install them.", install,
     why_not_install},
    {' ', "toggle", "Add or leave out this component.", toggle, why_not_toggle},
    {'p', "profile", "Change the profile: minimal, default or full.", next_profile, why_not_picking},
    {'c', "cancel", "Stop the install. What was fetched is kept for the next try.", cancel, why_not_cancel},
    {'d', "remove", "Delete this install, if it is cuenv's own.", remove_install, why_not_remove},
    {'s', "source", "Change the source: conda, nvidia or runfile.", next_source, why_not_listing},
    {'l', "list", "Ask the source for its releases again.", list_again, why_not_listing},
    {CU_KEY_ESCAPE, NULL, "Go back from the components to the releases.", go_back, NULL},
    {0},
};

const CuView cu_view_install = {
    .title = "Install",
    .state_size = sizeof(CuInstallView),
    .actions = actions,
    .filterable = true,
    .draw = cu_install_view_draw,
    .enter = enter,
    .forget = forget,
    .close = close_view,
    .busy = busy,
    .progress = describe_progress,
};
