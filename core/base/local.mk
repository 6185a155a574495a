libcore_a_SOURCES += \
    core/base/context.c \
    core/base/context.h \
    core/base/error.c \
    core/base/error.h \
    core/base/files.c \
    core/base/files.h \
    core/base/finding.c \
    core/base/finding.h \
    core/base/host_data.c \
    core/base/host_data.h \
    core/base/job.c \
    core/base/job.h \
    core/base/json.c \
    core/base/json.h \
    core/base/kept_program.c \
    core/base/kept_program.h \
    core/base/kernel.c \
    core/base/kernel.h \
    core/base/memo.c \
    core/base/memo.h \
    core/base/platform.h \
    core/base/settings.c \
    core/base/settings.h \
    core/base/text.c \
    core/base/text.h \
    core/base/version.c \
    core/base/version.h
