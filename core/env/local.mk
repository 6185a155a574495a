libcore_a_SOURCES += \
    core/env/apply.c \
    core/env/apply.h \
    core/env/build_variables.c \
    core/env/build_variables.h \
    core/env/export.c \
    core/env/export.h \
    core/env/export_formats.c \
    core/env/export_formats.h \
    core/env/hook.c \
    core/env/hook.h \
    core/env/pin.c \
    core/env/pin.h \
    core/env/plan.c \
    core/env/plan.h \
    core/env/root.c \
    core/env/root.h \
    core/env/root_files.c \
    core/env/root_files.h \
    core/env/root_tree.c \
    core/env/root_tree.h \
    core/env/selection.c \
    core/env/selection.h \
    core/env/shell.c \
    core/env/shell.h \
    core/env/shells/csh.c \
    core/env/shells/fish.c \
    core/env/shells/posix.c

EMBEDDED += \
    core/env/shells/filter.sh \
    core/env/shells/restore.sh \
    core/env/shells/runtime.sh
