#include "gpu/survey.h"

#include "core/base/text.h"

#include <poll.h>

static CuRun *run_of(const CuBench *bench) {
    return bench->runs->pdata[0];
}

static void start_gpu(CuSurvey *survey, guint gpu) {
    g_autoptr(GPtrArray) toolkits = g_ptr_array_new();
    g_ptr_array_add(toolkits, (CuToolkit *)survey->toolkit);
    survey->request.gpu = gpu;
    g_ptr_array_add(survey->benches,
                    cu_bench_start(survey->context, survey->driver, toolkits, &survey->request));
}

CuSurvey *cu_survey_start(const CuContext *context, const CuDriver *driver, const CuToolkit *toolkit,
                          CuBenchRequest request, bool all_gpus, guint64 seconds) {
    request.watches = true;
    request.live = request.burns = seconds > 0;
    CuSurvey *survey = g_new(CuSurvey, 1);
    *survey = (CuSurvey){.context = context,
                         .driver = driver,
                         .toolkit = toolkit,
                         .request = request,
                         .monitor = all_gpus ? cu_monitor_start(context, driver) : NULL,
                         .benches = g_ptr_array_new_with_free_func((GDestroyNotify)cu_bench_free),
                         .end = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC};
    /* The first GPU need not wait for the count. */
    start_gpu(survey, all_gpus ? 0 : request.gpu);
    return survey;
}

void cu_survey_free(CuSurvey *survey) {
    g_clear_pointer(&survey->monitor, cu_monitor_free);
    g_ptr_array_unref(survey->benches);
    g_free(survey);
}

bool cu_survey_is_running(const CuSurvey *survey) {
    CU_EACH (const CuBench *, bench, survey->benches)
        if (bench->run)
            return true;
    return survey->monitor && !survey->monitor->fault;
}

GArray *cu_survey_descriptors(const CuSurvey *survey) {
    GArray *descriptors = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    if (survey->monitor && !survey->monitor->fault)
        g_array_append_vals(descriptors, &(struct pollfd){cu_worker_fd(&survey->monitor->worker), POLLIN, 0},
                            1);
    CU_EACH (const CuBench *, bench, survey->benches)
        if (bench->run)
            g_array_append_vals(descriptors, &(struct pollfd){cu_worker_fd(&bench->worker), POLLIN, 0}, 1);
    return descriptors;
}

static void start_other_gpus(CuSurvey *survey) {
    for (guint gpu = 0; gpu < survey->monitor->readings->len; gpu++) {
        if (gpu > 0)
            start_gpu(survey, gpu);
        /* For a GPU whose own worker never gets as far as reading it. */
        CuRun *run = run_of(survey->benches->pdata[gpu]);
        if (!*run->reading.name)
            run->reading = cu_monitor_reading(survey->monitor, gpu);
    }
    g_clear_pointer(&survey->monitor, cu_monitor_free);
}

void cu_survey_step(CuSurvey *survey) {
    if (survey->monitor)
        cu_monitor_step(survey->monitor);
    if (survey->monitor && survey->monitor->readings->len)
        start_other_gpus(survey);
    const bool is_late = survey->request.burns && g_get_monotonic_time() >= survey->end;
    CU_EACH (CuBench *, bench, survey->benches) {
        cu_bench_step(bench);
        if (is_late && cu_run_is_settled(run_of(bench)))
            cu_bench_stop(bench);
    }
}

void cu_survey_wait(CuSurvey *survey) {
    g_autoptr(GArray) descriptors = cu_survey_descriptors(survey);
    poll((struct pollfd *)(void *)descriptors->data, descriptors->len, CU_WORKER_STEP_MS);
    cu_survey_step(survey);
}

void cu_survey_stop(CuSurvey *survey) {
    if (survey->monitor && !survey->monitor->fault)
        g_clear_pointer(&survey->monitor, cu_monitor_free);
    CU_EACH (CuBench *, bench, survey->benches)
        cu_bench_stop(bench);
}

GPtrArray *cu_survey_runs(const CuSurvey *survey) {
    GPtrArray *runs = g_ptr_array_new();
    CU_EACH (const CuBench *, bench, survey->benches)
        g_ptr_array_add(runs, run_of(bench));
    return runs;
}
