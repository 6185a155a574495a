/* What the commands that run another command share. */
#pragma once

#include "core/env/sealer.h"
#include "tui/cli/commands/install/options.h"

// clang-format off
#define CU_OPTION_SEALED {"sealed", NULL, "show the command this toolkit at /usr/local/cuda, and hide every other"}
#define CU_OPTIONS_PROVISION \
    CU_OPTIONS_SOURCE, \
    {"profile", "minimal|default|full", "how much of a toolkit to install"}, \
    {"with", "NAME" CU_LIST, "components that the command needs, such as cudnn,nccl"}, \
    {"dry-run", NULL, "show what would be installed, and run nothing"}
// clang-format on

/* The words after --, ending with NULL. It is an error if there are none. */
const char *const *cu_call_command(const CuCall *call, GError **error);
/* Sets SEALER to none without --sealed. With it, a machine that cannot seal is an error. */
bool cu_call_sealer(const CuCall *call, CuSealer *sealer, GError **error);
