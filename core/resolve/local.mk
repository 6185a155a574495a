libcore_a_SOURCES += \
    core/resolve/cmake_cache.c \
    core/resolve/cmake_cache.h \
    core/resolve/consumers.c \
    core/resolve/consumers.h \
    core/resolve/usage.c \
    core/resolve/usage.h
