libcore_a_SOURCES += \
    config/settings.c \
    config/settings.h \
    config/syntax.c \
    config/syntax.h
