#include "tui/cli/command.h"

extern const CuCommand cu_command_packages, cu_command_bind;

static const CuCommand *const commands[] = {&cu_command_packages, &cu_command_bind, NULL};

const CuCommandGroup cu_group_python = {"Python", commands};
