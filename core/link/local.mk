libcore_a_SOURCES += \
    core/link/binary.c \
    core/link/binary.h \
    core/link/elf.c \
    core/link/elf.h \
    core/link/elf_file.c \
    core/link/elf_file.h \
    core/link/fatbin.c \
    core/link/fatbin.h \
    core/link/fatbin_memo.c \
    core/link/hwcaps.c \
    core/link/hwcaps.h \
    core/link/invocation.c \
    core/link/invocation.h \
    core/link/ldcache.c \
    core/link/ldcache.h \
    core/link/loader.c \
    core/link/loader.h \
    core/link/search.c \
    core/link/search.h \
    core/link/search_rule.c \
    core/link/search_rule.h \
    core/link/symbols.c \
    core/link/symbols.h
