#include "tui/cli/command.h"

extern const CuCommand cu_command_snapshot, cu_command_diff;

static const CuCommand *const commands[] = {&cu_command_snapshot, &cu_command_diff, NULL};

const CuCommandGroup cu_group_cluster = {"Compare machines", commands};
