/* A keeper is a process between cuenv and a user's command. It adopts whatever the command starts, so that it
   can end all of that when the command is interrupted, or when cuenv itself is killed. */
#pragma once

#include "core/base/files.h"
#include "core/env/launch.h"

typedef enum {
    CU_KEEP_IN_GROUP,    /* the command shares cuenv's process group and terminal */
    CU_KEEP_ON_TERMINAL, /* it is the foreground job of the terminal that is its standard input */
    CU_KEEP_DETACHED,    /* it has no terminal, and nothing that it starts outlives it */
} CuKeeping;

typedef struct {
    CuKeeping keeping;
    int streams[3]; /* the command's standard input, output and error */
    int ours[2];    /* cuenv's own ends of them, which the keeper must not hold open; -1 for none */
} CuKeeperSetup;

typedef struct {
    GPid pid;
    CuFd reports; /* can be read once the command has stopped or ended */
} CuKeeper;

CuKeeper *cu_keeper_start(const CuLaunch *launch, CuKeeperSetup setup, GError **error);
/* Ends the command if it still runs, and waits until all of it is gone. */
void cu_keeper_free(CuKeeper *keeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuKeeper, cu_keeper_free)

/* The command's next wait status. Only one on a terminal of its own is reported as stopped. */
int cu_keeper_wait(const CuKeeper *keeper);
/* Passes a signal to the command. */
void cu_keeper_signal(const CuKeeper *keeper, int number);
/* Whether this signal is how people interrupt a command. */
bool cu_signal_interrupts(int number);
/* Whether a command with this wait status was ended so. */
bool cu_status_is_interruption(int status);
