/* What inspect and find report, and the doctor's report for a bug tracker. */
#pragma once

#include "core/doctor/doctor.h"
#include "core/doctor/find.h"
#include "core/doctor/inspect.h"
#include "core/toolkit/machine.h"
#include "tui/render/page.h"

/* All but the findings. */
void cu_render_inspection(CuPage *page, const CuInspection *inspection);
void cu_render_found(CuPage *page, const CuFound *found);
/* Markdown, without the names of the home folder, the user and the host. */
char *cu_render_markdown(const CuMachine *machine, const GPtrArray *findings);
/* The findings, or else why there are none. */
void cu_render_explanation(CuPage *page, const CuContext *context, const CuExplanation *explanation);
json_t *cu_render_explanation_json(const CuContext *context, const CuExplanation *explanation);
