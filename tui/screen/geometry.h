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

/* The sizes of what a list and its details hold, without their frames. */
typedef struct {
    int list_width;
    int list_lines;
    int details_lines;
    int details_width; /* the least that they need; 0 for the usual */
} CuContent;

/* A list beside its details where the whole of its width fits there, and otherwise above them. The widths of
   the result depend only on the content's widths. */
CuSplit cu_split_area(CuRect area, CuContent content);
