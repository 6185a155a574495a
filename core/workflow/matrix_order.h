/* Which release of a matrix comes next. */
#pragma once

#include "core/workflow/matrix.h"

/* The waiting entry to start now, or NULL if there is none until another has ended.

   Bisection takes the releases that work to be consecutive. It looks for one that works: the newest, the
   oldest, and then the middle of the widest gap. From there it halves the way to each end of them. */
CuMatrixEntry *cu_matrix_next(const CuMatrix *matrix);
