libcore_a_SOURCES += \
    core/resolve/binding_record.c \
    core/resolve/binding_record.h \
    core/resolve/build_tools.c \
    core/resolve/cmake_cache.c \
    core/resolve/cmake_cache.h \
    core/resolve/consumers.c \
    core/resolve/consumers.h \
    core/resolve/foreign_copy.c \
    core/resolve/foreign_copy.h \
    core/resolve/frameworks.c \
    core/resolve/resolver.c \
    core/resolve/resolver.h \
    core/resolve/tool_search.c \
    core/resolve/tool_search.h \
    core/resolve/usage.c \
    core/resolve/usage.h
