/* Drawing, by role. Everything is clipped to the area that it is given. */
#pragma once

#include "core/base/settings.h"
#include "tui/render/page.h"
#include "tui/screen/geometry.h"

void cu_canvas_set_theme(CuTheme theme);

/* Printable TEXT at a row and column inside AREA. Gives the column after it. */
int cu_canvas_text(CuRect area, int row, int column, CuRole role, const char *text);
/* The same in reverse video. */
int cu_canvas_highlight(CuRect area, int row, int column, CuRole role, const char *text);
/* One line of a page. A highlighted one fills the width in reverse video. */
void cu_canvas_line(CuRect area, int row, const GPtrArray *line, bool highlighted);
/* A page, from its line FIRST. */
void cu_canvas_page(CuRect area, const CuPage *page, int first);
/* Clears AREA and frames it, with a title at the top and a NOTE, which may be NULL, at the bottom. */
void cu_canvas_frame(CuRect area, const char *title, const char *note, bool focused);
