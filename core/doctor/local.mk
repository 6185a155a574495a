libcore_a_SOURCES += \
    core/link/elf.c \
    core/link/elf.h \
    core/link/ldcache.c \
    core/link/ldcache.h \
    core/link/search.c \
    core/link/search.h

bin_cuenv_SOURCES += \
    tui/cli/commands/diagnose/group.c

libexec_cuenv_cuenv_screen_SOURCES += \
    tui/screen/views/doctor.c
