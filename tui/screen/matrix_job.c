#include "tui/screen/matrix_job.h"

#include "core/base/text.h"
#include "core/install/lock.h"
#include "tui/render/matrix.h"

static json_t *row_json(const CuMatrixEntry *entry) {
    g_autofree char *title = cu_matrix_entry_title(entry);
    g_autofree char *cause = cu_matrix_entry_cause(entry);
    const CuProgress progress = entry->task ? entry->task->progress : (CuProgress){0};
    json_t *findings = entry->findings ? cu_findings_json(entry->findings) : json_array();
    return json_pack("{so si sf so so so s[iIII]}", "title", cu_json_text(title), "state", entry->state,
                     "seconds", entry->seconds, "cause", cu_json_text(cause), "log", cu_json_text(entry->log),
                     "findings", findings, "progress", progress.phase, (json_int_t)progress.done,
                     (json_int_t)progress.total, (json_int_t)progress.rate);
}

size_t cu_matrix_row_count(const json_t *state) {
    return json_array_size(json_object_get(state, "rows"));
}

CuMatrixRow cu_matrix_row(const json_t *state, size_t index) {
    const json_t *row = json_array_get(json_object_get(state, "rows"), index);
    const json_t *progress = json_object_get(row, "progress");
    return (CuMatrixRow){
        .title = cu_json_get_text(row, "title"),
        .state = (CuMatrixState)json_integer_value(json_object_get(row, "state")),
        .seconds = json_number_value(json_object_get(row, "seconds")),
        .cause = cu_json_get_text(row, "cause"),
        .log = cu_json_get_text(row, "log"),
        .progress = {(CuPhase)json_integer_value(json_array_get(progress, 0)),
                     json_integer_value(json_array_get(progress, 1)),
                     json_integer_value(json_array_get(progress, 2)),
                     json_integer_value(json_array_get(progress, 3))},
        .findings = json_object_get(row, "findings"),
    };
}

static json_t *state_json(const CuMatrix *matrix) {
    json_t *rows = json_array();
    CU_EACH (const CuMatrixEntry *, entry, matrix->entries)
        json_array_append_new(rows, row_json(entry));
    return json_pack("{so so}", "rows", rows, "notes", cu_json_strings(matrix->notes));
}

static void emit_state(const CuMatrix *matrix, const CuMatrixEntry *entry G_GNUC_UNUSED,
                       void *data G_GNUC_UNUSED) {
    cu_job_emit(state_json(matrix));
}

void cu_matrix_job_consent(CuJob *job, bool agrees) {
    cu_job_send(job, json_pack("{sb}", "agrees", agrees));
}

static void ask_for_consent(CuMatrix *matrix) {
    g_autoptr(GPtrArray) downloads = cu_matrix_downloads(matrix);
    if (!downloads->len)
        return;
    json_t *state = state_json(matrix);
    json_t *plans = json_array();
    CU_EACH (const CuInstallPlan *, plan, downloads)
        json_array_append_new(plans, cu_install_plan_json(plan));
    json_object_set_new(state, "downloads", plans);
    cu_job_emit(state);
    g_autoptr(json_t) reply = cu_job_receive();
    if (json_is_true(json_object_get(reply, "agrees")))
        return;
    g_autoptr(GError) reason = NULL;
    cu_error_set(&reason, "it is not installed, and the download was declined");
    cu_matrix_refuse_downloads(matrix, reason);
}

json_t *cu_matrix_job_run(const CuContext *context, char *const *arguments, GError **error) {
    const char *const command[] = {"sh", "-c", arguments[0], NULL};
    const CuMatrixRequest request = {.specs = (const char *const *)arguments + 1, .command = command};
    g_autoptr(CuMatrix) matrix = cu_matrix_new(context, request);
    ask_for_consent(matrix);
    emit_state(matrix, NULL, NULL);
    return cu_matrix_run(matrix, emit_state, NULL, -1, error) ? state_json(matrix) : NULL;
}
