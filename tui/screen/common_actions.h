#pragma once

#include "tui/screen/app.h"

/* The actions that every view has. Ends with an empty one. */
extern const CuAction cu_common_actions[];
