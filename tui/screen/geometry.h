/* Where things go on the screen, computed apart from drawing. */
#pragma once

#include <stdbool.h>

typedef struct {
    int top;
    int left;
    int height;
    int width;
} CuRect;

typedef struct {
    CuRect list;
    CuRect details;
} CuSplit;

/* AREA without its frame and a column of padding on each side. */
CuRect cu_rect_inside(CuRect area);
bool cu_rect_contains(CuRect area, int row, int column);

/* A list of ROWS beside its details where there is room, and otherwise above them. */
CuSplit cu_split_area(CuRect area, int rows);
