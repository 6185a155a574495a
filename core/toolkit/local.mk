libcore_a_SOURCES += \
    core/toolkit/automatic.c \
    core/toolkit/automatic.h \
    core/toolkit/comparison.c \
    core/toolkit/comparison.h \
    core/toolkit/component_probe.c \
    core/toolkit/component_probe.h \
    core/toolkit/driver.c \
    core/toolkit/driver.h \
    core/toolkit/driver_query.c \
    core/toolkit/driver_query.h \
    core/toolkit/examine.c \
    core/toolkit/examine.h \
    core/toolkit/examined_cache.c \
    core/toolkit/examined_cache.h \
    core/toolkit/fitness.c \
    core/toolkit/gpus.c \
    core/toolkit/gpus.h \
    core/toolkit/host_compiler.c \
    core/toolkit/host_compiler.h \
    core/toolkit/inventory.c \
    core/toolkit/inventory.h \
    core/toolkit/layout.c \
    core/toolkit/layout.h \
    core/toolkit/layouts/conda.c \
    core/toolkit/layouts/debian.c \
    core/toolkit/layouts/hpc_sdk.c \
    core/toolkit/layouts/pip.c \
    core/toolkit/layouts/standard.c \
    core/toolkit/machine.c \
    core/toolkit/machine.h \
    core/toolkit/places.c \
    core/toolkit/places.h \
    core/toolkit/python.c \
    core/toolkit/python.h \
    core/toolkit/spec.c \
    core/toolkit/spec.h \
    core/toolkit/toolkit.c \
    core/toolkit/toolkit.h

check_PROGRAMS += tests/unit/mounts
