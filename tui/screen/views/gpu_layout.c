#include "tui/screen/views/gpu_layout.h"

#include <glib.h>

enum {
    BRIEF_GPU_HEIGHT = 4,
    FULL_GPU_HEIGHT = 9,
    LEAST_LANE_HEIGHT = 4,
    FULL_LANE_HEIGHT = 8,
    LEAST_TEXT_WIDTH = 31,
    FULL_TEXT_WIDTH = 40,
    MOST_TEXT_WIDTH = 72,
    LEAST_CHART_WIDTH = 18,
    GAP = 2,
};

static CuPanelBox split_box(CuRect frame, bool wants_chart) {
    CuPanelBox box = {frame, {0}, cu_rect_inside(frame)};
    const int chart_width =
        box.text.width - CLAMP(box.text.width * 2 / 5, LEAST_TEXT_WIDTH, MOST_TEXT_WIDTH) - GAP;
    if (!wants_chart || chart_width < LEAST_CHART_WIDTH)
        return box;
    box.chart = (CuRect){box.text.top, box.text.left, box.text.height, chart_width};
    box.text.left += chart_width + GAP;
    box.text.width -= chart_width + GAP;
    return box;
}

CuPanelLayout cu_panel_layout(CuRect area) {
    const bool is_roomy = area.height >= FULL_GPU_HEIGHT + CU_PANEL_LANES * FULL_LANE_HEIGHT &&
                          split_box(area, true).text.width >= FULL_TEXT_WIDTH &&
                          split_box(area, true).chart.width;
    const int brief_height = area.height >= 2 * BRIEF_GPU_HEIGHT ? BRIEF_GPU_HEIGHT : 0;
    const int gpu_height = is_roomy ? FULL_GPU_HEIGHT : brief_height;
    CuPanelLayout layout = {.gpu = split_box((CuRect){area.top, area.left, gpu_height, area.width}, is_roomy),
                            .body = {area.top + gpu_height, area.left, area.height - gpu_height, area.width}};
    layout.has_lanes = layout.body.height >= CU_PANEL_LANES * LEAST_LANE_HEIGHT;
    for (int lane = 0; layout.has_lanes && lane < CU_PANEL_LANES; lane++) {
        const int top = layout.body.height * lane / CU_PANEL_LANES;
        const int bottom = layout.body.height * (lane + 1) / CU_PANEL_LANES;
        layout.lanes[lane] =
            split_box((CuRect){layout.body.top + top, area.left, bottom - top, area.width}, true);
    }
    return layout;
}
