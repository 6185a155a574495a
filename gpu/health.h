/* Judges GPUs by their readings, their results, their own past and each other. */
#pragma once

#include "gpu/survey.h"

/* How far below its best or its neighbours a figure may be, in percent. Healthy cards differ in how their
   power limit holds them back, and a transfer depends on which processor's memory it meets. */
enum { CU_SLOW_PERCENT = 20, CU_SLOW_TRANSFER_PERCENT = 50 };
/* How far a figure may fall during a burn-in, in percent. A healthy card loses some speed as it warms. */
enum { CU_DROP_PERCENT = 35 };

typedef enum {
    CU_HEALTH_GOOD,
    CU_HEALTH_BAD,     /* there is a finding */
    CU_HEALTH_UNKNOWN, /* there is none, but something could not be measured */
} CuHealth;

/* Appends what a reading shows. An idle link saves power by slowing down, so it counts only UNDER_LOAD. */
void cu_health_judge_reading(GPtrArray *findings, guint gpu, const CuReading *reading, bool under_load);
/* The median figure of case INDEX on the other GPUs of RUNS that are like RUN, if RUN's is well below it.
 * Else 0. */
double cu_health_faster_neighbours(const GPtrArray *runs, const CuRun *run, guint index);
/* Whether FAULT, which may be NULL, is a finding. The others, such as a missing library, only prevent a
 * measurement. */
bool cu_health_blames_gpu(const CuFinding *fault);
/* Every finding on one of RUNS. */
GPtrArray *cu_health_findings(const GPtrArray *runs, const CuRun *run);
/* Those on every GPU. */
GPtrArray *cu_survey_findings(const CuSurvey *survey);

CuHealth cu_run_health(const GPtrArray *runs, const CuRun *run);
CuHealth cu_survey_health(const CuSurvey *survey);
const char *cu_health_name(CuHealth health);
