#include "tui/screen/geometry.h"

#include <glib.h>

enum {
    SIDE_BY_SIDE_COLUMNS = 100,
    LEAST_LIST_COLUMNS = 48,
    LEAST_DETAIL_COLUMNS = 58,
    BEST_DETAIL_COLUMNS = 72,
    FRAME_AND_TITLES = 3,
    LEAST_LIST_HEIGHT = 4
};

CuRect cu_rect_inside(CuRect area) {
    return (CuRect){area.top + 1, area.left + 2, MAX(area.height - 2, 0), MAX(area.width - 4, 0)};
}

bool cu_rect_contains(CuRect area, int row, int column) {
    return row >= area.top && row < area.top + area.height && column >= area.left &&
           column < area.left + area.width;
}

CuSplit cu_split_area(CuRect area, int rows) {
    CuSplit split = {area, area};
    if (area.width >= SIDE_BY_SIDE_COLUMNS) {
        split.details.width =
            MAX(CLAMP(area.width - LEAST_LIST_COLUMNS, LEAST_DETAIL_COLUMNS, BEST_DETAIL_COLUMNS),
                area.width / 2);
        split.list.width -= split.details.width;
        split.details.left += split.list.width;
        return split;
    }
    const int whole = rows + FRAME_AND_TITLES;
    const bool fits_whole = whole <= area.height * 3 / 5 + 1;
    const int wanted = fits_whole ? whole : area.height / 2;
    split.list.height = MIN(MAX(wanted, LEAST_LIST_HEIGHT), area.height);
    split.details.top += split.list.height;
    split.details.height -= split.list.height;
    return split;
}
