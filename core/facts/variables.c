#include "core/facts/variables.h"

#include <string.h>

const CuVariable cu_variables[] = {
#include "core/facts/variables.rows"
    {0},
};

/* The last row stands for every variable that the table lacks. */
static const CuVariable *find(const char *name) {
    const CuVariable *variable = cu_variables;
    while (variable->name && g_strcmp0(variable->name, name) != 0)
        variable++;
    return variable;
}

CuHolds cu_variable_holds(const char *name) {
    return find(name)->holds;
}

bool cu_variable_is_cleaned(const char *name) {
    return find(name)->on_switch == CU_ON_SWITCH_CLEAN;
}

bool cu_variable_is_extended(const char *name) {
    const CuHolds holds = cu_variable_holds(name);
    return holds == CU_HOLDS_LIST || holds == CU_HOLDS_FLAGS;
}

bool cu_variable_is_valid(const char *name) {
    const size_t valid_length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return valid_length > 0 && !name[valid_length] && !g_ascii_isdigit(*name);
}
