#include "tui/screen/query.h"

#include "tui/screen/app.h"

const char *const cu_query_names[CU_QUERY_COUNT] = {
    [CU_QUERY_CHECKUP] = "checkup", [CU_QUERY_EXPLAIN] = "explain"};

static void take_answer(json_t *event, void *data) {
    CuQuery *query = data;
    if (query->answer || query->error)
        return;
    const char *error = cu_json_get_text(event, "error");
    if (error) {
        cu_error_set(&query->error, "%s", error);
        return;
    }
    query->answer = json_incref(event);
    query->findings = cu_findings_new();
    cu_findings_read_json(query->findings, json_object_get(event, "findings"));
}

static void read_job(CuApp *app, void *data) {
    CuQuery *query = data;
    if (cu_job_read(query->job, take_answer, query))
        return;
    cu_app_unwatch(app, read_job, query);
    if (!query->answer && !query->error && cu_job_finish(query->job, &query->error))
        cu_error_set(&query->error, "the check ended without an answer");
    g_clear_pointer(&query->job, cu_job_free);
    if (query->on_end)
        query->on_end(app, query->data);
}

CuQuery *cu_query_start(CuApp *app, const CuContext *context, CuQueryKind kind, const char *argument) {
    CuQuery *query = g_new0(CuQuery, 1);
    const char *const arguments[] = {cu_query_names[kind], argument, NULL};
    query->app = app;
    query->job = cu_job_start(context, "cuenv-screen", arguments, &query->error);
    if (query->job)
        cu_app_watch(app, cu_job_fd(query->job), read_job, query);
    return query;
}

void cu_query_free(CuQuery *query) {
    cu_app_unwatch(query->app, read_job, query);
    g_clear_pointer(&query->job, cu_job_free);
    g_clear_pointer(&query->findings, g_ptr_array_unref);
    g_clear_error(&query->error);
    json_decref(query->answer);
    g_free(query);
}
