EXTRA_DIST += core/facts/compile.awk

libcore_a_SOURCES += \
    core/facts/components.c \
    core/facts/components.h \
    core/facts/offers.c \
    core/facts/offers.h \
    core/facts/variables.c \
    core/facts/variables.h

TABLES += \
    core/facts/components.tsv \
    core/facts/offers.tsv \
    core/facts/variables.tsv

check_PROGRAMS += tests/unit/facts
