#include "core/install/source.h"

#include "core/base/text.h"

static bool may_be_absent(const CuQuery *query, const CuInstallPlan *plan, const CuOffer *offer,
                          GError **error) {
    if (offer->profile != CU_PROFILE_MINIMAL && !cu_strings_contain(query->named, offer->name))
        return true;
    return cu_fail(error, "%s has no %s for CUDA %s on %s", query->origin, offer->name,
                   cu_version_text(plan->release).text, cu_cpu_names[plan->cpu]);
}

GPtrArray *cu_source_choose(const CuQuery *query, CuInstallPlan *plan, CuPackageTest exists, void *data,
                            GError **error) {
    g_autoptr(GPtrArray) names = cu_strings_new();
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; cu_offer_at(i); i++) {
        const CuOffer *offer = cu_offer_at(i);
        guint at = 0;
        if (!g_ptr_array_find_with_equal_func(plan->components, offer->name, g_str_equal, &at) ||
            cu_offer_expand(plan->source == CU_SOURCE_CONDA ? offer->conda : offer->nvidia, exists, data,
                            names))
            continue;
        if (!may_be_absent(query, plan, offer, error))
            return NULL;
        g_ptr_array_remove_index(plan->components, at);
        g_ptr_array_add(absent, (char *)offer->name);
    }
    g_autofree char *list = cu_strings_join(absent, ", ");
    if (absent->len)
        cu_strings_add(plan->notes, "left out, since this source has none for this release: %s", list);
    return g_steal_pointer(&names);
}
