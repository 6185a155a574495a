/* What keys and the mouse do. */
#pragma once

#include "tui/screen/app.h"

/* The actions that every view has. Ends with an empty one. */
extern const CuAction cu_common_actions[];

/* Handles the next key or click if one is waiting. */
bool cu_input_handle_next(CuApp *app);
