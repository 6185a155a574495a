#include "gpu/bound.h"

/* GB/s of one lane in one direction, by generation: the PCI Express signalling rate less its line code. */
static const double lane_rates[] = {0, 0.25, 0.5, 0.985, 1.969, 3.938, 7.563};

double cu_bound_rate(CuBound bound, double ceiling) {
    if (bound.passes)
        return ceiling / bound.passes;
    if (bound.link_generation < G_N_ELEMENTS(lane_rates))
        return lane_rates[bound.link_generation] * bound.link_width;
    return 0;
}

CuLabel cu_bound_name(CuBound bound, CuCeiling ceiling) {
    CuLabel name;
    if (bound.passes > 1)
        g_snprintf(name.text, sizeof name.text, "%u copies", bound.passes);
    else if (bound.passes == 1)
        g_strlcpy(name.text, cu_ceiling_name(ceiling), sizeof name.text);
    else
        g_snprintf(name.text, sizeof name.text, "PCIe %u x%u", bound.link_generation, bound.link_width);
    return name;
}

json_t *cu_bound_json(CuBound bound) {
    return json_pack("{si si si}", "passes", bound.passes, "link_generation", bound.link_generation,
                     "link_width", bound.link_width);
}

CuBound cu_bound_of_json(const json_t *object) {
    return (CuBound){(guint)json_integer_value(json_object_get(object, "passes")),
                     (guint)json_integer_value(json_object_get(object, "link_generation")),
                     (guint)json_integer_value(json_object_get(object, "link_width"))};
}
