#include "core/facts/components.h"

#include "core/facts/offers.h"

#include <glib.h>
#include <string.h>

static const CuComponent components[CU_COMPONENT_COUNT] = {
#include "core/facts/components.rows"
};

const CuComponent *cu_component(CuComponentId id) {
    return &components[id];
}

CuComponentId cu_component_of_library(const char *file_name) {
    if (!g_str_has_prefix(file_name, "lib"))
        return CU_COMPONENT_COUNT;
    const char *stem = file_name + strlen("lib");
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        const char *library = components[id].library;
        if (!library || !g_str_has_prefix(stem, library))
            continue;
        const char *rest = stem + strlen(library);
        if (g_str_has_prefix(rest, ".so") || g_str_equal(rest, "_static.a"))
            return id;
    }
    return CU_COMPONENT_COUNT;
}

bool cu_is_cuda_program(const char *name) {
    return cu_offer_is_sole_supplier(CU_OFFERED_PROGRAM, name);
}

bool cu_is_cuda_library(const char *name) {
    return cu_offer_is_sole_supplier(CU_OFFERED_LIBRARY, name);
}

bool cu_is_cuda_header(const char *name) {
    return cu_offer_is_sole_supplier(CU_OFFERED_HEADER, name);
}
