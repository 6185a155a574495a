/* Runs a command with its output live, and keeps a copy of that output. Where cuenv writes to a terminal, so
   does the command. */
#pragma once

#include "core/env/keeper.h"

typedef struct {
    int wait_status;
    bool was_interrupted;
    int lost_output; /* the errno with which some of its output could not be passed on, or 0 */
    GString *output; /* both streams; of a very long one, the start and the end */
} CuRelayed;

CuRelayed *cu_relay(const CuLaunch *launch, GError **error);
void cu_relayed_free(CuRelayed *relayed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuRelayed, cu_relayed_free)
