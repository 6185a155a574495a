/* Measurements as JSON. CONTEXT says which shell the commands in a fix are for. */
#pragma once

#include "gpu/health.h"

json_t *cu_render_result_json(const CuContext *context, const CuRun *run, const CuResult *result);
/* What `cuenv bench --json` prints. */
json_t *cu_render_bench_json(const CuBench *bench);
/* The same for --check and --gpu all. */
json_t *cu_render_survey_json(const CuSurvey *survey);
/* What `cuenv bench --kept --json` prints, for a list of CuKept. */
json_t *cu_render_kept_json(const GPtrArray *kept);
