libcore_a_SOURCES += \
    core/workflow/fix.c \
    core/workflow/fix.h \
    core/workflow/fix_choice.c \
    core/workflow/fix_choice.h \
    core/workflow/fix_command.c \
    core/workflow/fix_command.h

librender_a_SOURCES += tui/render/fix.c tui/render/fix.h
bin_cuenv_SOURCES += tui/cli/commands/diagnose/fix.c tui/cli/commands/diagnose/fix.h

include core/python/binding.mk
