libcore_a_SOURCES += \
    core/cluster/fleet.c \
    core/cluster/fleet.h \
    core/cluster/pool.c \
    core/cluster/pool.h \
    core/cluster/reader.c \
    core/cluster/reader.h \
    core/cluster/snapshot.c \
    core/cluster/snapshot.h \
    core/cluster/state.c \
    core/cluster/state.h
