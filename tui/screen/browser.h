/* What most views are: a list beside its details, or one page. It owns the cursor, the scrolling, the filter
   and the mouse, and a view only fills the pages. */
#pragma once

#include "tui/screen/canvas.h"

typedef struct {
    int cursor; /* the list's current row */
    int count;
    int top;           /* the list's first visible line, after the titles */
    int scroll;        /* the details' first visible line */
    int pinned;        /* how many of their first lines do not scroll */
    int details_width; /* the least that they need beside the list; 0 for the usual */
    bool in_details;
    GString *filter;
    CuSplit split;     /* as last drawn; a lone page has an empty list */
    GArray *row_lines; /* the rows of the list that was last drawn, or NULL */
} CuBrowser;

void cu_browser_clear(CuBrowser *browser);

/* An empty page for the list in AREA, to be filled with one table. */
CuPage *cu_browser_new_list(CuRect area);
/* Keeps the cursor inside LIST, and gives an empty page for the details, as wide as the list leaves them. */
CuPage *cu_browser_new_details(CuBrowser *browser, CuRect area, const CuPage *list);
void cu_browser_draw(CuBrowser *browser, CuRect area, const char *list_title, const CuPage *list,
                     const char *details_title, const CuPage *details);
/* One page in all of AREA. Its width should be that of cu_rect_inside(AREA). */
void cu_browser_draw_page(CuBrowser *browser, CuRect area, const char *title, const CuPage *page);

/* Whether the filter is empty, or each of its words occurs in TEXT, in any case. */
bool cu_browser_matches(const CuBrowser *browser, const char *text);

/* Handles a key that moves. False for any other. */
bool cu_browser_key(CuBrowser *browser, int key);
/* Handles a click, with STEPS 0, or a turn of the wheel. */
void cu_browser_mouse(CuBrowser *browser, int row, int column, int steps);
