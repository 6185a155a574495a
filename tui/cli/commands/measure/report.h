/* Prints a bench's results as they come, in the form that the call asks for. */
#pragma once

#include "gpu/survey.h"
#include "tui/cli/command.h"

typedef struct {
    const CuCall *call;
    guint gpu;
    const CuMonitor *monitor; /* for a live stream; else NULL */
    gint64 start;
    bool said_busy;
    bool has_titles;
    const CuRun *shown; /* the last run that had a figure */
} CuBenchReport;

/* A bench's listener, with a CuBenchReport as its data. */
void cu_bench_report_result(const CuRun *run, const CuResult *result, void *data);
void cu_bench_report_end(const CuBenchReport *report, const CuBench *bench);
/* All of a survey that is over. */
void cu_bench_report_survey(const CuCall *call, const CuSurvey *survey);
