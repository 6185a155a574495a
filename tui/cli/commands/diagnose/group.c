#include "tui/cli/command.h"

extern const CuCommand cu_command_explain, cu_command_doctor, cu_command_fix, cu_command_inspect,
    cu_command_find_name;

static const CuCommand *const commands[] = {&cu_command_explain, &cu_command_doctor,    &cu_command_fix,
                                            &cu_command_inspect, &cu_command_find_name, NULL};

const CuCommandGroup cu_group_diagnose = {"Diagnose", commands};
