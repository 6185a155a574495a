/* Releases, install plans, progress and results, as text and as JSON. */
#pragma once

#include "core/workflow/available.h"
#include "core/workflow/cache.h"
#include "core/workflow/install.h"
#include "core/workflow/remove.h"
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
char *cu_install_summary(const CuContext *context, const CuInstallResult *result);
char *cu_removal_summary(const CuContext *context, const CuRemoval *removal);
/* A sentence on the user's files that an install left changed or moved, or NULL. */
char *cu_install_remark(const CuContext *context, const CuInstallResult *result);
void cu_render_cache(CuPage *page, const CuContext *context, const CuCacheReport *report);

json_t *cu_available_json(const CuListing *listing, const GArray *releases);
json_t *cu_install_result_json(const CuInstallResult *result);
json_t *cu_removal_json(const CuRemoval *removal);
json_t *cu_cache_json(const CuCacheReport *report);
