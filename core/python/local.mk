libcore_a_SOURCES += \
    core/python/environment.c \
    core/python/environment.h \
    core/python/packages.h \
    core/python/projects.c \
    core/python/projects.h
