/* Several GPUs side by side, and their health. */
#pragma once

#include "gpu/health.h"
#include "tui/render/page.h"

/* A row for each of the CuReading in READINGS, with a sign at the CHOSEN one. */
void cu_render_overview(CuPage *page, const GArray *readings, guint chosen);
/* The figures and readings of each GPU so far, and once it is over the findings. */
void cu_render_survey(CuPage *page, const CuSurvey *survey);
/* One line. */
void cu_render_verdict(CuPage *page, const CuSurvey *survey);
