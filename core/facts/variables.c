#include "core/facts/variables.h"

const CuVariable cu_variables[] = {
#include "core/facts/variables.rows"
    {0},
};

CuHolds cu_variable_holds(const char *name) {
    for (const CuVariable *variable = cu_variables; variable->name; variable++)
        if (g_strcmp0(variable->name, name) == 0)
            return variable->holds;
    return CU_HOLDS_OTHER;
}
