/* What keys and the mouse do. */
#pragma once

#include "tui/screen/app.h"

/* Handles the next keys, click or paste. False if none is waiting. */
bool cu_input_handle_next(CuApp *app);
