libcore_a_SOURCES += \
    core/cluster/difference.c \
    core/cluster/difference.h \
    core/cluster/fleet.c \
    core/cluster/fleet.h \
    core/cluster/snapshot.c \
    core/cluster/snapshot.h
