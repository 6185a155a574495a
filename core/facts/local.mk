EXTRA_DIST += core/facts/compile.awk

libcore_a_SOURCES += \
    core/facts/variables.c \
    core/facts/variables.h

TABLES += \
    core/facts/variables.tsv
