/* Checking and repairing cuenv's own installs. */
#pragma once

#include "core/workflow/install.h"

typedef struct {
    GPtrArray *roots;    /* of the installs that were checked */
    GPtrArray *repairs;  /* CuInstallResult, for each that a repair changed */
    GPtrArray *findings; /* the damage that remains */
} CuVerification;

/* Checks the install that the request's target names, or all, after repairing them if it asks for that. */
CuVerification *cu_verify(const CuContext *context, CuRequest request, CuProgressHandler on_progress,
                          GError **error);
void cu_verification_free(CuVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuVerification, cu_verification_free)
