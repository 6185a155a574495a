/* Where the GPU panel's boxes go, computed apart from drawing. */
#pragma once

#include "tui/screen/geometry.h"

enum { CU_PANEL_LANES = 3 };

typedef struct {
    CuRect frame;
    CuRect chart; /* empty where there is no room for one */
    CuRect text;
} CuPanelBox;

typedef struct {
    CuPanelBox gpu;
    CuRect body;    /* all below it */
    bool has_lanes; /* false if the body is too small for them */
    CuPanelBox lanes[CU_PANEL_LANES];
} CuPanelLayout;

CuPanelLayout cu_panel_layout(CuRect area);
