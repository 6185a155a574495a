/* Child jobs. What can block or crash runs in one of cuenv's private programs, which writes events to its
   standard output: one JSON object a line. A job dies with the process that started it. */
#pragma once

#include "core/base/context.h"
#include "core/base/json.h"

typedef struct CuJob CuJob;
typedef void (*CuEventHandler)(json_t *event, void *data);

/* From now on a job's standard error stays off the terminal, and its last line is given as the cause if the
 * job fails. For a program that paints the terminal. */
void cu_jobs_catch_stderr(void);
/* Starts the private program NAME. ARGUMENTS end with NULL. */
CuJob *cu_job_start(const CuContext *context, const char *name, const char *const *arguments, GError **error);
/* Kills the job if it still runs. */
void cu_job_free(CuJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuJob, cu_job_free)

/* Kills and frees the job without waiting for its end, which never comes if it is stuck in the kernel. */
void cu_job_abandon(CuJob *job);

/* The descriptor to poll for events. */
int cu_job_fd(const CuJob *job);
/* Reads once, which blocks unless poll said otherwise, and hands over each whole event. HANDLER must not free
   the job. False at the end of its output. */
bool cu_job_read(CuJob *job, CuEventHandler handler, void *data);
/* Writes MESSAGE, which is consumed, to the job's standard input. */
bool cu_job_send(CuJob *job, json_t *message);
/* Waits for the job to end. False, with how it ended, unless its status was 0. */
bool cu_job_finish(CuJob *job, GError **error);

/* In the job: writes EVENT, which is consumed. Safe from any thread. */
void cu_job_emit(json_t *event);
/* In the job: the next message from the parent, or NULL at the end. */
json_t *cu_job_receive(void);
