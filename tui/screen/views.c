#include "tui/screen/view.h"

// clang-format off
#define VIEWS(X) \
    X(toolkits) \
    X(compare) \
    X(which) \
    X(doctor) \
    X(install) \
    X(gpu) \
    X(python) \
    X(matrix)
// clang-format on

#define DECLARE(name) extern const CuView cu_view_##name;
#define ADDRESS(name) &cu_view_##name,

VIEWS(DECLARE)

const CuView *const cu_views[] = {VIEWS(ADDRESS) NULL};
