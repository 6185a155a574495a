/* Paints the whole screen: the top line, the views' titles, the view itself, the message and the key bar. */
#pragma once

#include "tui/screen/app.h"

void cu_chrome_paint(CuApp *app);
