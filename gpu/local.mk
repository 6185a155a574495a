bin_cuenv_SOURCES += \
    tui/cli/commands/measure/group.c

libexec_cuenv_cuenv_screen_SOURCES += \
    tui/screen/views/gpu.c
