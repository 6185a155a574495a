#include "tui/cli/command.h"

extern const CuCommand cu_command_packages;

static const CuCommand *const commands[] = {&cu_command_packages, NULL};

const CuCommandGroup cu_group_python = {"Python", commands};
