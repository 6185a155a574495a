EXTRA_DIST += core/facts/compile.awk core/facts/chips.tsv core/facts/make-gpus

libcore_a_SOURCES += \
    core/facts/components.c \
    core/facts/components.h \
    core/facts/offers.c \
    core/facts/offers.h \
    core/facts/releases.c \
    core/facts/releases.h \
    core/facts/series.c \
    core/facts/sonames.c \
    core/facts/variables.c \
    core/facts/variables.h

TABLES += \
    core/facts/components.tsv \
    core/facts/gpus.tsv \
    core/facts/offers.tsv \
    core/facts/releases.tsv \
    core/facts/series.tsv \
    core/facts/sonames.tsv \
    core/facts/variables.tsv

check_PROGRAMS += tests/unit/facts
