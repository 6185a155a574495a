#include "tui/screen/geometry.h"

#include <glib.h>

enum {
    SIDE_BY_SIDE_COLUMNS = 100,
    LEAST_LIST_COLUMNS = 40,
    LEAST_DETAIL_COLUMNS = 58,
    FRAME_COLUMNS = 4,
    FRAME_ROWS = 2,
    LEAST_LIST_HEIGHT = 4
};

CuRect cu_rect_inside(CuRect area) {
    return (CuRect){area.top + 1, area.left + 2, MAX(area.height - 2, 0), MAX(area.width - 4, 0)};
}

bool cu_rect_contains(CuRect area, int row, int column) {
    return row >= area.top && row < area.top + area.height && column >= area.left &&
           column < area.left + area.width;
}

/* A list is shown whole if that leaves the details their share, or all that they need. */
static int stacked_list_height(int height, CuContent content) {
    const int whole = content.list_lines + FRAME_ROWS;
    if (whole <= height * 3 / 5 + 1)
        return whole;
    const int spare = height - content.details_lines - FRAME_ROWS;
    return MIN(whole, MAX(height / 2, spare));
}

CuSplit cu_split_area(CuRect area, CuContent content) {
    CuSplit split = {area, area};
    const int list_width = MAX(content.list_width + FRAME_COLUMNS, LEAST_LIST_COLUMNS);
    const int details_width = MAX(content.details_width + FRAME_COLUMNS, LEAST_DETAIL_COLUMNS);
    if (area.width >= SIDE_BY_SIDE_COLUMNS && area.width - list_width >= details_width) {
        split.list.width = list_width;
        split.details.left += list_width;
        split.details.width -= list_width;
        return split;
    }
    split.list.height = MIN(MAX(stacked_list_height(area.height, content), LEAST_LIST_HEIGHT), area.height);
    split.details.top += split.list.height;
    split.details.height -= split.list.height;
    return split;
}
