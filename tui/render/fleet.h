/* What `cuenv diff` found, as text. */
#pragma once

#include "core/cluster/fleet.h"
#include "tui/render/page.h"

/* The group's nodes, and where they differ from the largest group. */
void cu_render_group(CuPage *page, const CuFleet *fleet, const CuGroup *group);
/* A line for each rate that is far from the median. */
void cu_render_outliers(CuPage *page, const CuFleet *fleet);
