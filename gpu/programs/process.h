/* Reads one process from /proc. It may end at any moment, and most of another user's cannot be read. */
#pragma once

#include "gpu/programs/libraries.h"

enum { CU_MOST_DEVICES = 64 };

typedef struct {
    int pid;
    char *user;
    char *command;
    bool readable;        /* whether its libraries could be read */
    GPtrArray *libraries; /* CuProgramLibrary */
    guint64 devices;      /* a bit for each /dev/nvidiaN that it has mapped */
    char *stamp;          /* as cu_process_stamp gave it */
} CuProcess;

/* Text that changes when the process maps more or less, or its id goes to another. NULL if it has no memory
   of its own, or has ended. */
char *cu_process_stamp(const CuContext *context, int pid);
/* Takes STAMP, and leaves the user and the command NULL. */
CuProcess *cu_process_read(CuInventory *inventory, int pid, char *stamp);
/* Adds those two. False if it has ended. */
bool cu_process_describe(const CuContext *context, CuProcess *process);
void cu_process_free(CuProcess *process);
