#include "tui/cli/command.h"

extern const CuCommand cu_command_add, cu_command_forget, cu_command_set, cu_command_help, cu_command_version,
    cu_command_complete;

static const CuCommand *const commands[] = {&cu_command_add,
                                            &cu_command_forget,
                                            &cu_command_set,
                                            &cu_command_help,
                                            &cu_command_version,
                                            &cu_command_complete,
                                            NULL};

const CuCommandGroup cu_group_other = {"Settings and help", commands};
