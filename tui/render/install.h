/* Releases, install plans and progress as text. */
#pragma once

#include "core/install/available.h"
#include "core/install/task.h"
#include "tui/render/page.h"

/* A line of titles, then one line for each CuAvailable. */
void cu_render_available(CuPage *page, const GArray *releases);
/* The sizes, the notes and the licence, after each package if WITH_PACKAGES. */
void cu_render_install_plan(CuPage *page, const CuContext *context, const CuInstallPlan *plan,
                            bool with_packages);
/* Such as "Fetching 41%: 292.0 MB of 713.0 MB, 50.0 MB/s, 9 s left". */
char *cu_progress_text(CuProgress progress);
void cu_render_progress_bar(CuPage *page, CuProgress progress);
/* One sentence on the result of an install, or of a removal. */
char *cu_install_summary(const CuContext *context, const json_t *result);
char *cu_removal_summary(const CuContext *context, const json_t *result);
/* The number under KEY as a size. */
char *cu_size_text(const json_t *object, const char *key);
