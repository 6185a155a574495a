/* A survey measures one toolkit on one GPU or on all at once, for health.h to judge. Drive it as a bench is
 * driven. */
#pragma once

#include "gpu/bench.h"
#include "gpu/monitor.h"

typedef struct {
    const CuContext *context;
    const CuDriver *driver; /* borrowed while the monitor runs, as is the toolkit */
    const CuToolkit *toolkit;
    CuBenchRequest request;
    CuMonitor *monitor; /* counts the GPUs; NULL once it has, and kept with its fault if it could not */
    GPtrArray *benches; /* a CuBench for each GPU, each with one run */
    gint64 end;         /* of a burn-in, on the monotonic clock */
} CuSurvey;

/* With ALL_GPUS the request's own GPU is ignored. SECONDS other than 0 make it a burn-in. */
CuSurvey *cu_survey_start(const CuContext *context, const CuDriver *driver, const CuToolkit *toolkit,
                          CuBenchRequest request, bool all_gpus, guint64 seconds);
void cu_survey_free(CuSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuSurvey, cu_survey_free)

bool cu_survey_is_running(const CuSurvey *survey);
/* A struct pollfd for each of its workers. They may be others after a step. */
GArray *cu_survey_descriptors(const CuSurvey *survey);
void cu_survey_step(CuSurvey *survey);
/* Waits as long as is due, and steps. */
void cu_survey_wait(CuSurvey *survey);
/* Ends the work and leaves the results. */
void cu_survey_stop(CuSurvey *survey);
/* Each GPU's CuRun. The list borrows them. */
GPtrArray *cu_survey_runs(const CuSurvey *survey);
