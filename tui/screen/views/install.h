/* The Install view's state, shared by its keys, its tasks and its drawing. */
#pragma once

#include "core/install/component_choice.h"
#include "core/workflow/available.h"
#include "core/workflow/remove.h"
#include "tui/screen/app.h"

typedef struct {
    bool has_source;
    CuSourceId source;
    CuTask *listing;    /* kept when it is over, for its error */
    CuListing *offered; /* its result */

    CuAvailable current; /* under the cursor, as last drawn; its version is unknown if there is none */

    CuChoice *choice; /* set while components are being picked for the release below */
    CuVersion release;
    char *root;   /* of the install that is being added to, or NULL */
    bool returns; /* to the releases, where the cursor must find that one again */
    CuTask *planning;
    GArray *sizes; /* gint64 for each offer, -1 if not known; NULL until the first plan comes */

    CuTask *work;       /* an install or a removal */
    char *command;      /* that does the same */
    CuRemoval *removal; /* NULL for an install */
    char *failure;      /* of the last work */
} CuInstallView;

/* Each replaces the task that it had. */
void cu_install_view_list(CuApp *app, CuInstallView *view, bool refresh);
void cu_install_view_plan(CuApp *app, CuInstallView *view);
/* Goes on with the plan, as the view's work. */
void cu_install_view_confirm(CuApp *app, CuInstallView *view);
void cu_install_view_remove(CuApp *app, CuInstallView *view, const CuToolkit *toolkit);
/* Ends *TASK, one of the view's, if it is there. */
void cu_install_view_drop(CuApp *app, CuInstallView *view, CuTask **task);
/* The command for what has been picked. */
char *cu_install_view_command(const CuApp *app, const CuInstallView *view);

void cu_install_view_draw(CuApp *app, void *state, CuBrowser *browser, CuRect area);
