/* A matrix in a child job, and its state as the screen gets it. */
#pragma once

#include "core/workflow/matrix.h"

/* In the job: runs the shell command in ARGUMENTS under the SPECs that follow it. It writes its state at each
   change, and gives the last. A state with "downloads" waits for cu_matrix_job_consent. */
json_t *cu_matrix_job_run(const CuContext *context, char *const *arguments, GError **error);
/* Without consent, only the releases that need no download are run. */
void cu_matrix_job_consent(CuJob *job, bool agrees);

/* One release. Its texts are borrowed from the state, and are NULL where there is none. */
typedef struct {
    const char *title;
    CuMatrixState state;
    double seconds;
    const char *cause;
    const char *log;
    CuProgress progress;
    const json_t *findings;
} CuMatrixRow;

/* STATE may be NULL, for no rows. */
size_t cu_matrix_row_count(const json_t *state);
CuMatrixRow cu_matrix_row(const json_t *state, size_t index);
