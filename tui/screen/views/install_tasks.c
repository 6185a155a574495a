/* The Install view's tasks, which run while the rest of the screen stays usable. */
#include "tui/render/install.h"
#include "tui/screen/views/install.h"

static void on_listing(CuApp *app, void *data);
static void on_plan(CuApp *app, void *data);
static void on_work(CuApp *app, void *data);

static CuAppCallback reader_of(const CuInstallView *view, CuTask *const *task) {
    if (task == &view->listing)
        return on_listing;
    return task == &view->planning ? on_plan : on_work;
}

void cu_install_view_drop(CuApp *app, CuInstallView *view, CuTask **task) {
    cu_app_unwatch(app, reader_of(view, task), view);
    g_clear_pointer(task, cu_task_free);
    if (task == &view->listing)
        g_clear_pointer(&view->offered, cu_listing_free);
}

static void follow(CuApp *app, CuInstallView *view, CuTask **task, CuTask *started) {
    cu_install_view_drop(app, view, task);
    *task = started;
    if (!cu_task_is_over(*task))
        cu_app_watch(app, cu_job_fd((*task)->job), reader_of(view, task), view);
}

static void read_task(CuApp *app, CuInstallView *view, CuTask **task) {
    cu_task_read(*task);
    if (cu_task_is_over(*task))
        cu_app_unwatch(app, reader_of(view, task), view);
}

static void on_listing(CuApp *app, void *data) {
    CuInstallView *view = data;
    read_task(app, view, &view->listing);
    if (view->listing->state == CU_TASK_DONE)
        view->offered = cu_listing_finish(view->listing, NULL);
}

static void on_plan(CuApp *app, void *data) {
    CuInstallView *view = data;
    read_task(app, view, &view->planning);
    if (!view->planning->plan || view->sizes)
        return;
    view->sizes = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint i = 0; cu_offer_at(i); i++) {
        const gint64 bytes = cu_install_plan_component_bytes(view->planning->plan, cu_offer_at(i));
        g_array_append_val(view->sizes, bytes);
    }
}

static char *finish_and_summarize(const CuContext *context, CuInstallView *view, GError **error) {
    if (view->removal)
        return cu_removal_finish(view->removal, view->work, NULL, error)
                   ? cu_removal_summary(context, view->removal)
                   : NULL;
    g_autoptr(CuInstallResult) result = cu_install_finish(context, view->work, NULL, error);
    if (!result)
        return NULL;
    g_autofree char *summary = cu_install_summary(context, result);
    g_autofree char *remark = cu_install_remark(context, result);
    return g_strjoin(" ", summary, remark, NULL);
}

/* The message also withdraws any open question, which may be about a toolkit that the reload frees. */
static void finish_work(CuApp *app, CuInstallView *view) {
    g_autoptr(GError) error = NULL;
    g_autofree char *summary = finish_and_summarize(app->context, view, &error);
    if (summary) {
        cu_app_say(app, CU_ROLE_GOOD, view->command, "%s", summary);
    } else {
        view->failure = g_strdup(error->message);
        cu_app_say(app, CU_ROLE_BAD, view->command, "%s", view->failure);
    }
    cu_install_view_drop(app, view, &view->work);
    cu_app_reload(app);
}

static void on_work(CuApp *app, void *data) {
    CuInstallView *view = data;
    cu_task_read(view->work);
    if (cu_task_is_over(view->work))
        finish_work(app, view);
}

void cu_install_view_list(CuApp *app, CuInstallView *view, bool refresh) {
    const CuRequest request = {.from = cu_source_names[view->source], .refresh = refresh};
    follow(app, view, &view->listing, cu_listing_start(app->context, request));
}

void cu_install_view_plan(CuApp *app, CuInstallView *view) {
    g_autofree char *with = cu_choice_with(view->choice);
    const CuVersionText release = cu_version_text(view->release);
    const bool keeps_profile = view->root && view->choice->profile == CU_PROFILE_MINIMAL;
    const CuRequest request = {.operation = CU_OPERATION_INSTALL,
                               .spec = release.text,
                               .root = view->root,
                               .from = view->root ? NULL : cu_source_names[view->source],
                               .profile = keeps_profile ? NULL : cu_profile_names[view->choice->profile],
                               .with = with,
                               .measures = !view->sizes};
    follow(app, view, &view->planning, cu_install_start(app->context, request, NULL));
}

char *cu_install_view_command(const CuApp *app, const CuInstallView *view) {
    g_autofree char *with = cu_choice_with(view->choice);
    g_autofree char *target = view->root ? cu_context_quote(app->context, view->root)
                                         : g_strdup(cu_version_text(view->release).text);
    GString *command = g_string_new("cuenv install ");
    g_string_append(command, target);
    if (!view->root && view->source != cu_source_default(app->context, app->context->settings->channel))
        g_string_append_printf(command, " --from %s", cu_source_names[view->source]);
    if (view->choice->profile != (view->root ? CU_PROFILE_MINIMAL : CU_PROFILE_DEFAULT))
        g_string_append_printf(command, " --profile %s", cu_profile_names[view->choice->profile]);
    if (with)
        g_string_append_printf(command, " --with %s", with);
    return g_string_free(command, FALSE);
}

static void begin_work(CuInstallView *view, char *command, CuRemoval *removal) {
    g_free(view->command);
    g_clear_pointer(&view->removal, cu_removal_free);
    g_clear_pointer(&view->failure, g_free);
    view->command = command;
    view->removal = removal;
}

void cu_install_view_confirm(CuApp *app, CuInstallView *view) {
    begin_work(view, cu_install_view_command(app, view), NULL);
    cu_app_unwatch(app, on_plan, view);
    view->work = g_steal_pointer(&view->planning);
    cu_task_confirm(view->work);
    cu_app_watch(app, cu_job_fd(view->work->job), on_work, view);
    cu_app_say(app, CU_ROLE_PLAIN, view->command, "Installing. The other views work meanwhile.");
}

void cu_install_view_remove(CuApp *app, CuInstallView *view, const CuToolkit *toolkit) {
    g_autoptr(GError) error = NULL;
    const bool is_selected = toolkit == app->machine->selected;
    CuRemoval *removal = cu_removal_plan(app->context, NULL, toolkit->root, is_selected, &error);
    if (!removal) {
        cu_app_say(app, CU_ROLE_BAD, NULL, "%s", error->message);
        return;
    }
    begin_work(view, g_strconcat("cuenv remove ", toolkit->id, is_selected ? " --force" : "", NULL), removal);
    follow(app, view, &view->work, cu_removal_start(removal, false));
    if (cu_task_is_over(view->work))
        finish_work(app, view);
}
