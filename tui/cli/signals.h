/* Signals, for the commands that stand in for another command. */
#pragma once

#include <glib.h>
#include <signal.h>

/* Blocks the signals in NUMBERS, which ends with 0, and gives a descriptor from which they can be read.
   One that is ignored, as under nohup, stays so. BEFORE gets the mask to put back. */
int cu_signals_watch(const int *numbers, sigset_t *before);
/* Ends this process as a child with this wait status ended: by the same signal, or with the same status. */
G_NORETURN void cu_exit_like(int wait_status);
