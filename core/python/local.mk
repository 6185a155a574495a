TABLES += core/facts/packages.tsv core/facts/torch_builds.tsv core/facts/wheels.tsv

libcore_a_SOURCES += \
    core/facts/packages.c \
    core/facts/packages.h \
    core/python/build_info.c \
    core/python/commands.c \
    core/python/commands.h \
    core/python/distribution.c \
    core/python/distribution.h \
    core/python/environment.c \
    core/python/environment.h \
    core/python/examination.h \
    core/python/file_rules.c \
    core/python/gpu_package.h \
    core/python/import_faults.c \
    core/python/imports.c \
    core/python/library_rules.c \
    core/python/machine_rules.c \
    core/python/missing_fix.c \
    core/python/packages.c \
    core/python/packages.h \
    core/python/projects.c \
    core/python/projects.h \
    core/python/subjects.c \
    core/python/torch_rules.c

librender_a_SOURCES += tui/render/packages.c tui/render/packages.h
bin_cuenv_SOURCES += tui/cli/commands/python/group.c tui/cli/commands/python/packages.c
libcore_a_SOURCES += core/doctor/rules/packages.c core/doctor/rules/packages.h
