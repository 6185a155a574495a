/* The latest commands of a log. They are only copied as they pass, and parsed when a failure asks for one. */
#pragma once

#include "core/link/invocation.h"

typedef struct CuCommands CuCommands;

typedef enum {
    CU_COMMAND_COMPILES,
    CU_COMMAND_LINKS,
} CuCommandRole;

CuCommands *cu_commands_new(void);
void cu_commands_free(CuCommands *commands);

/* FOLDER must outlive COMMANDS. */
void cu_commands_add(CuCommands *commands, const char *line, size_t length, const char *folder);
/* The latest in this role, and for choice one that reads FILE or its source. NULL if there is none. */
CuInvocation *cu_commands_find(CuCommands *commands, CuCommandRole role, const char *file);
