/* Which steps of the findings make up a plan, and which of them cuenv may carry out itself. */
#pragma once

#include "core/base/finding.h"
#include "core/workflow/fix_command.h"
#include "core/workflow/install.h"

typedef enum {
    CU_ITEM_BY_HAND, /* cuenv only prints it */
    CU_ITEM_PLANNED,
    CU_ITEM_DONE,
    CU_ITEM_FAILED,
    CU_ITEM_SKIPPED, /* an earlier step of the same fix failed */
} CuItemState;

typedef struct {
    CuFinding *finding;
    const CuFixStep *step; /* one of the finding's */
    CuItemState state;
    GError *error;
    CuTask *task;               /* of a step that installs or repairs: its plan and its progress */
    CuInstallResult *installed; /* and then its result */
    CuFixCommand *command;      /* of a package command, once it has started: its output */
} CuFixItem;

/* Whether cuenv can carry out any step of the finding's fix. */
bool cu_fix_is_automatic(const CuFinding *finding);
/* CuFixItem for the warnings and errors. Of each fix it takes the first way in which cuenv can do something
   that is not in TRIED, which may be NULL. */
GPtrArray *cu_fix_choose(const GPtrArray *findings, GHashTable *tried);
/* Text that is equal for steps that do the same. */
char *cu_fix_step_key(const CuFixStep *step);
/* Whether the step goes through cuenv-install. */
bool cu_fix_step_installs(const CuFixStep *step);
