/* A package installer that a fix runs, with its output captured so that either front end can show it. */
#pragma once

#include "core/base/context.h"
#include "core/base/files.h"

typedef struct {
    char *name;
    GPid pid;
    CuFd output;
    GString *pending;
    GPtrArray *lines; /* the whole lines of its output so far */
} CuFixCommand;

/* WORDS end with NULL. The command has no input, and ends when cuenv does. */
CuFixCommand *cu_fix_command_start(const CuContext *context, const char *const *words, GError **error);
/* Ends it if it still runs. */
void cu_fix_command_free(CuFixCommand *command);
/* Reads once. False at the end of its output. */
bool cu_fix_command_read(CuFixCommand *command);
/* Waits for it to end. False, with how it ended, unless its status was 0. */
bool cu_fix_command_finish(CuFixCommand *command, GError **error);
