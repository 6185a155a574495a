/* `cuenv apply SHELL [VERB NAME VALUE]...`, the command through which the scripts for fish and csh leave the
   steps of a plan to cuenv. Saved scripts hold its words, so they must keep their meaning. */
#pragma once

#include "core/env/shell.h"

/* Appends the command for PLAN. It prints the changes, for the script to source. */
void cu_apply_command_write(const CuShell *shell, GString *script, const CuContext *context,
                            const CuEnvPlan *plan);

typedef enum {
    CU_APPLY_STEPS,     /* the plan is complete */
    CU_APPLY_OUTDATED,  /* a script of format 1: only the plan's root and source hold, so plan again */
    CU_APPLY_NO_CHANGE, /* the watcher that such a script left in fish */
    CU_APPLY_REFUSED,   /* the error says why */
} CuApplyRequest;

/* Fills an empty PLAN from the WORDS after SHELL, and checks that its toolkit is still there. */
CuApplyRequest cu_apply_command_read(const CuContext *context, const char *const *words, CuEnvPlan *plan,
                                     GError **error);
