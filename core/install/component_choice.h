/* The components that someone is picking, one at a time, kept as a profile and what is added to it. */
#pragma once

#include "core/install/plan.h"

typedef struct {
    CuProfile profile;
    GPtrArray *added;            /* names */
    GPtrArray *installed;        /* names that the install has already */
    CuProfile installed_profile; /* the largest of which it has most; none for a new install */
} CuChoice;

/* ROOT is an install to add to, or NULL. */
CuChoice *cu_choice_new(const char *root);
void cu_choice_free(CuChoice *choice);

bool cu_choice_has(const CuChoice *choice, const CuOffer *offer);
/* Why OFFER cannot be left out, or NULL. */
const char *cu_choice_why_fixed(const CuChoice *choice, const CuOffer *offer);
/* PLAN, which may be NULL, tells which of the profile's components the release really has. */
void cu_choice_toggle(CuChoice *choice, const CuOffer *offer, const CuInstallPlan *plan);
void cu_choice_next_profile(CuChoice *choice);
/* The value for --with, or NULL. */
char *cu_choice_with(const CuChoice *choice);
