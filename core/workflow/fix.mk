libcore_a_SOURCES += \
    core/workflow/bind.c \
    core/workflow/bind.h \
    core/workflow/fix.c \
    core/workflow/fix.h \
    core/workflow/fix_choice.c \
    core/workflow/fix_choice.h \
    core/workflow/fix_command.c \
    core/workflow/fix_command.h

check_PROGRAMS += tests/unit/fix
librender_a_SOURCES += tui/render/fix.c tui/render/fix.h
bin_cuenv_SOURCES += tui/cli/commands/diagnose/fix.c tui/cli/commands/diagnose/fix.h tui/cli/commands/python/bind.c

include core/python/binding.mk
