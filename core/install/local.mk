bin_cuenv_SOURCES += \
    tui/cli/commands/install/group.c

libexec_cuenv_cuenv_screen_SOURCES += \
    tui/screen/views/install.c
