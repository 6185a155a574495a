libcore_a_SOURCES += \
    core/workflow/matrix.c \
    core/workflow/matrix.h \
    core/workflow/matrix_folder.c \
    core/workflow/matrix_folder.h \
    core/workflow/matrix_order.c \
    core/workflow/matrix_order.h \
    core/workflow/matrix_run.c \
    core/workflow/run_failure.c \
    core/workflow/run_failure.h \
    core/workflow/run_isolation.c \
    core/workflow/run_isolation.h \
    core/workflow/run_toolkit.c \
    core/workflow/run_toolkit.h

librender_a_SOURCES += tui/render/matrix.c tui/render/matrix.h
bin_cuenv_SOURCES += \
    tui/cli/commands/switch/matrix.c \
    tui/cli/commands/switch/run.c \
    tui/cli/relay.c \
    tui/cli/relay.h \
    tui/cli/signals.c \
    tui/cli/signals.h
