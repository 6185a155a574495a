#include "core/resolve/tool_search.h"

bool cu_tool_take(const CuToolSearch *search, const char *path, CuFoundBy by, const char *name) {
    if (!path)
        return false;
    *search->taken = cu_resolved_at(search->inventory, path, (CuSearchRule){by, name});
    return true;
}

bool cu_tool_take_variable(const CuToolSearch *search, const char *variable) {
    return cu_tool_take(search, cu_context_get(search->context, variable), CU_BY_VARIABLE, variable);
}

bool cu_tool_take_program(const CuToolSearch *search, const char *name) {
    g_autofree char *path = cu_context_find_program(search->context, name);
    return cu_tool_take(search, path, CU_BY_PATH, name);
}

bool cu_tool_take_default(const CuToolSearch *search, const char *usual) {
    g_autofree char *path = cu_context_system_path(search->context, usual);
    return g_file_test(path, G_FILE_TEST_EXISTS) && cu_tool_take(search, path, CU_BY_DEFAULT, usual);
}
