/* The top line: the toolkits in use, torch, the driver, and the count of problems. */
#pragma once

#include "tui/screen/app.h"

void cu_top_line_paint(CuApp *app, CuRect row);
