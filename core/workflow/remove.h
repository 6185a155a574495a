/* Removing one of cuenv's own installs. Plan it, start it, and finish. */
#pragma once

#include "core/install/task.h"
#include "core/toolkit/inventory.h"

typedef struct {
    CuInventory *inventory;
    const CuToolkit *toolkit;
    GPtrArray *roots; /* its standard roots */
    /* Once it has finished: */
    gint64 freed_bytes;
    GPtrArray *kept; /* the files that stay, since they are not as cuenv installed them */
} CuRemoval;

/* Finds the install that SPEC names, in STORE if that is given. Refuses the selected one unless
 * MAY_BE_SELECTED. */
CuRemoval *cu_removal_plan(const CuContext *context, const char *store, const char *spec,
                           bool may_be_selected, GError **error);
/* With FORCE, also if the install's record is damaged. */
CuTask *cu_removal_start(const CuRemoval *removal, bool force);
/* Waits for the task. Only if it succeeded, selects none in place of the install and deletes its scripts. */
bool cu_removal_finish(CuRemoval *removal, CuTask *task, CuProgressHandler on_progress, GError **error);
void cu_removal_free(CuRemoval *removal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuRemoval, cu_removal_free)
