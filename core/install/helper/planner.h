/* From a request to a plan. */
#pragma once

#include "core/install/source.h"

/* The plan for a lock file, for an install with what is to be added to it, or for a new install. */
CuInstallPlan *cu_planner_plan(const CuContext *context, const CuRequest *request, CuNet *net,
                               GError **error);
/* What the source offers, as `cuenv available` reads it. */
json_t *cu_planner_list(const CuContext *context, const CuRequest *request, CuNet *net, GError **error);
/* Adds a line to ERROR, which is set. */
void cu_error_advise(GError **error, const char *advice);
/* Adds to ERROR how to try the source other than SOURCE. */
void cu_planner_suggest_other(CuSourceId source, GError **error);
