#include "tui/cli/command.h"

static const CuCommand *const commands[] = {NULL};

const CuCommandGroup cu_group_diagnose = {"Diagnose", commands};
