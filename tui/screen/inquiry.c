#include "tui/screen/inquiry.h"

const char *const cu_inquiry_names[CU_INQUIRY_COUNT] = {[CU_INQUIRY_CHECKUP] = "checkup",
                                                        [CU_INQUIRY_EXPLAIN] = "explain",
                                                        [CU_INQUIRY_PACKAGES] = "packages",
                                                        [CU_INQUIRY_MATRIX] = "matrix"};

static void take_answer(json_t *event, void *data) {
    CuInquiry *inquiry = data;
    if (inquiry->error)
        return;
    const char *error = cu_json_get_text(event, "error");
    if (error) {
        cu_error_set(&inquiry->error, "%s", error);
        return;
    }
    json_decref(inquiry->answer);
    g_clear_pointer(&inquiry->findings, g_ptr_array_unref);
    inquiry->answer = json_incref(event);
    inquiry->findings = cu_findings_new();
    cu_findings_read_json(inquiry->findings, json_object_get(event, "findings"));
}

static void read_job(CuApp *app, void *data) {
    CuInquiry *inquiry = data;
    if (cu_job_read(inquiry->job, take_answer, inquiry))
        return;
    cu_watches_remove(inquiry->watches, read_job, inquiry);
    if (!inquiry->error)
        cu_job_finish(inquiry->job, &inquiry->error);
    g_clear_pointer(&inquiry->job, cu_job_free);
    if (inquiry->on_end)
        inquiry->on_end(app, inquiry->data);
}

CuInquiry *cu_inquiry_start(GArray *watches, const CuContext *context, CuInquiryKind kind,
                            const char *const *arguments) {
    CuInquiry *inquiry = g_new0(CuInquiry, 1);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)cu_inquiry_names[kind]);
    for (; *arguments; arguments++)
        g_ptr_array_add(words, (char *)*arguments);
    g_ptr_array_add(words, NULL);
    inquiry->watches = watches;
    inquiry->job = cu_job_start(context, "cuenv-screen", (const char *const *)words->pdata, &inquiry->error);
    if (inquiry->job)
        cu_watches_add(watches, (CuWatch){cu_job_fd(inquiry->job), 0, read_job, inquiry});
    return inquiry;
}

void cu_inquiry_cancel(CuInquiry *inquiry) {
    cu_watches_remove(inquiry->watches, read_job, inquiry);
    g_clear_pointer(&inquiry->job, cu_job_free);
}

void cu_inquiry_free(CuInquiry *inquiry) {
    cu_inquiry_cancel(inquiry);
    g_clear_pointer(&inquiry->findings, g_ptr_array_unref);
    g_clear_error(&inquiry->error);
    json_decref(inquiry->answer);
    g_free(inquiry);
}
