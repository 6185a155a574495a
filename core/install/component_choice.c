#include "core/install/component_choice.h"

#include "core/base/text.h"
#include "core/install/lock.h"

/* A source may lack a few of a profile's components, so most of them are enough. */
static CuProfile profile_of(const GPtrArray *installed) {
    guint offered[CU_PROFILE_NONE + 1] = {0};
    guint had[CU_PROFILE_NONE + 1] = {0};
    for (guint i = 0; cu_offer_at(i); i++) {
        offered[cu_offer_at(i)->profile]++;
        had[cu_offer_at(i)->profile] += cu_strings_contain(installed, cu_offer_at(i)->name);
    }
    CuProfile profile = CU_PROFILE_MINIMAL;
    while (profile < CU_PROFILE_FULL && 2 * had[profile + 1] > offered[profile + 1])
        profile++;
    return profile;
}

CuChoice *cu_choice_new(const char *root) {
    g_autoptr(CuInstallPlan) record = root ? cu_record_load(root, NULL) : NULL;
    CuChoice *choice = g_new(CuChoice, 1);
    *choice = (CuChoice){.profile = root ? CU_PROFILE_MINIMAL : CU_PROFILE_DEFAULT,
                         .added = g_ptr_array_new(),
                         .installed = record ? g_ptr_array_ref(record->components) : cu_strings_new()};
    choice->installed_profile = record ? profile_of(record->components) : CU_PROFILE_NONE;
    return choice;
}

void cu_choice_free(CuChoice *choice) {
    g_ptr_array_unref(choice->added);
    g_ptr_array_unref(choice->installed);
    g_free(choice);
}

bool cu_choice_has(const CuChoice *choice, const CuOffer *offer) {
    return offer->profile <= choice->profile || cu_strings_contain(choice->added, offer->name) ||
           cu_strings_contain(choice->installed, offer->name);
}

const char *cu_choice_why_fixed(const CuChoice *choice, const CuOffer *offer) {
    if (cu_strings_contain(choice->installed, offer->name))
        return "It is installed already.";
    return offer->profile == CU_PROFILE_MINIMAL ? "No toolkit works without it." : NULL;
}

/* A profile cannot leave anything out, so its components are then named one by one. */
static void spell_out_profile(CuChoice *choice, const CuInstallPlan *plan) {
    for (guint i = 0; cu_offer_at(i); i++) {
        const CuOffer *offer = cu_offer_at(i);
        if (offer->profile <= choice->profile && !cu_choice_why_fixed(choice, offer) &&
            !cu_strings_contain(choice->added, offer->name) &&
            (!plan || cu_strings_contain(plan->components, offer->name)))
            g_ptr_array_add(choice->added, (char *)offer->name);
    }
    choice->profile = CU_PROFILE_MINIMAL;
}

void cu_choice_toggle(CuChoice *choice, const CuOffer *offer, const CuInstallPlan *plan) {
    if (!cu_choice_has(choice, offer)) {
        g_ptr_array_add(choice->added, (char *)offer->name);
        return;
    }
    if (offer->profile <= choice->profile)
        spell_out_profile(choice, plan);
    g_ptr_array_remove(choice->added, (char *)offer->name);
}

void cu_choice_next_profile(CuChoice *choice) {
    choice->profile = (choice->profile + 1) % CU_PROFILE_NONE;
    for (guint i = 0; cu_offer_at(i); i++)
        if (cu_offer_at(i)->profile != CU_PROFILE_NONE)
            g_ptr_array_remove(choice->added, (char *)cu_offer_at(i)->name);
}

char *cu_choice_with(const CuChoice *choice) {
    return choice->added->len ? cu_strings_join(choice->added, ",") : NULL;
}
