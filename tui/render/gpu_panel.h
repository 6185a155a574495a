/* The text beside the GPU panel's charts. The most telling lines come first, since the rest may not fit. */
#pragma once

#include "gpu/reading.h"
#include "gpu/run.h"
#include "tui/render/page.h"

/* A result that has a figure. */
void cu_render_lane(CuPage *page, const CuContext *context, const CuRun *run, const CuResult *result);
/* NVML's figures, a line for each, or with BRIEF in two lines. */
void cu_render_reading(CuPage *page, const CuReading *reading, bool brief);
/* For each case, a gauge against the ceiling for each of RUNS. */
void cu_render_race_gauges(CuPage *page, const GPtrArray *runs);
/* Each fault of a run, once. */
void cu_render_run_faults(CuPage *page, const CuContext *context, const CuRun *run);
