/* Why a command failed under a toolkit. */
#pragma once

#include "core/doctor/doctor.h"

/* Explains the output in FD, by the variables that COMMAND had and the Python environment that it is in. */
CuExplanation *cu_run_explain(const CuContext *context, const char *const *command, GStrv env, int fd,
                              GError **error);
/* The same for output that is in memory. */
CuExplanation *cu_run_explain_text(const CuContext *context, const char *const *command, GStrv env,
                                   const GString *output, GError **error);

/* Leaves in FINDINGS those after whose fix COMMAND can run again. A step that starts the program under
   another toolkit becomes one that selects it, which is how a plan of fixes names the toolkit for the next
   try. */
void cu_run_keep_mendable(GPtrArray *findings, const char *const *command);
