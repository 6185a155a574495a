/* Installing and fetching. Start the task, show its plan, confirm it, wait for it, and finish. */
#pragma once

#include "core/install/task.h"

typedef struct {
    CuInstallPlan *plan; /* as it was carried out */
    bool changed;        /* false if everything was there already */
    GPtrArray *modified; /* the install's files that someone has changed, which stay so */
    GPtrArray *saved;    /* where the files that were in the way are now */
    char *spec;          /* the plainest SPEC for the install; NULL after a fetch, or if it is not listed */
} CuInstallResult;

/* The request's target is a release, a .run file, a lock file, a fetched folder or an install. If it names
   nothing, the nearest pin is meant. Remarks on how it was read go to NOTES, which may be NULL. */
CuTask *cu_install_start(const CuContext *context, CuRequest request, GPtrArray *notes);
/* Waits for a confirmed task, and brings the install's standard roots up to date. */
CuInstallResult *cu_install_finish(const CuContext *context, CuTask *task, CuProgressHandler on_progress,
                                   GError **error);
void cu_install_result_free(CuInstallResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuInstallResult, cu_install_result_free)

/* The lock file for a request: that of the install that it names, or else of a new plan. It is also written
   to the request's output, if there is one. */
char *cu_lock_make(const CuContext *context, CuRequest request, GPtrArray *notes, GError **error);
