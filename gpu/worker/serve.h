/* The worker's long jobs. Each takes the first message as its request, and runs until the parent has no more
 * use for it. */
#pragma once

#include "core/base/json.h"

/* Takes {paths, gpu, least_arch, live, burns, watches, asks_busy}, and then any number of {cases, paused}.
   Emits gpu; then for each new case begin, and result or fault; then done, or a tick several times a second.
   With watches, a reading follows each of those. */
bool cu_serve_measurements(const json_t *request, GError **error);

/* Takes {paths, users_only}, and emits readings of every GPU each second, some with the processes that use
   them. With users_only it emits those once, and does not start CUDA. */
bool cu_serve_readings(const json_t *request, GError **error);

/* Whether a message, or the end of them, comes within MILLISECONDS. With -1 it waits for that. */
bool cu_serve_wait(int milliseconds);
