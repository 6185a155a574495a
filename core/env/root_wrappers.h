/* The scripts in a standard root's bin. They are scripts because tools take a link's target for the root. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The script that runs the toolkit's program at TARGET. */
char *cu_root_wrapper(const CuContext *context, const CuToolkit *toolkit, const char *root,
                      const char *target);
/* The nvcc of a toolkit that has none. It only says so, where another release's would be run without a word.
 */
char *cu_root_absent_compiler(const CuToolkit *toolkit);
