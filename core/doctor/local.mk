libcore_a_SOURCES += \
    core/doctor/asker.c \
    core/doctor/asker.h \
    core/doctor/rules/causes.c \
    core/doctor/rules/driver_start.c \
    core/doctor/rules/frameworks.c \
    core/facts/causes.c \
    core/facts/causes.h \
    core/doctor/build_folder.c \
    core/doctor/build_folder.h \
    core/doctor/declarations.c \
    core/doctor/declarations.h \
    core/doctor/diagnosis.c \
    core/doctor/diagnosis.h \
    core/doctor/doctor.c \
    core/doctor/doctor.h \
    core/doctor/engine.c \
    core/doctor/engine.h \
    core/doctor/failed_program.c \
    core/doctor/failed_program.h \
    core/doctor/find.c \
    core/doctor/find.h \
    core/doctor/fix.c \
    core/doctor/fix.h \
    core/doctor/inspect.c \
    core/doctor/inspect.h \
    core/doctor/log/commands.c \
    core/doctor/log/commands.h \
    core/doctor/log/complaint.c \
    core/doctor/log/complaint.h \
    core/doctor/log/lines.c \
    core/doctor/log/lines.h \
    core/doctor/log/log.c \
    core/doctor/log/log.h \
    core/doctor/log/match.c \
    core/doctor/log/match.h \
    core/doctor/log/relevance.c \
    core/doctor/log/relevance.h \
    core/doctor/log/symptom.h \
    core/doctor/providers.c \
    core/doctor/providers.h \
    core/doctor/redact.c \
    core/doctor/redact.h \
    core/doctor/rules/agreement.c \
    core/doctor/rules/architecture.c \
    core/doctor/rules/compiler.c \
    core/doctor/rules/components.c \
    core/doctor/rules/driver.c \
    core/doctor/rules/headers.c \
    core/doctor/rules/link_search.c \
    core/doctor/rules/not_linked.c \
    core/doctor/rules/rules.h \
    core/doctor/rules/sonames.c \
    core/doctor/rules/stale.c \
    core/doctor/rules/undefined.c \
    core/doctor/rules/unresolved.c \
    core/doctor/rules/variables.c \
    core/doctor/rules/wheels.c \
    core/doctor/start_up_files.c \
    core/doctor/start_up_files.h \
    core/doctor/toolchain.c \
    core/doctor/toolchain.h \
    core/facts/history.c \
    core/facts/history.h \
    core/facts/messages.c \
    core/facts/messages.h \
    core/facts/names.c \
    core/facts/names.h \
    core/facts/statuses.c \
    core/facts/statuses.h \
    core/link/binary.c \
    core/link/binary.h \
    core/link/elf.c \
    core/link/elf.h \
    core/link/elf_file.c \
    core/link/elf_file.h \
    core/link/fatbin.c \
    core/link/fatbin.h \
    core/link/invocation.c \
    core/link/invocation.h \
    core/link/ldcache.c \
    core/link/ldcache.h \
    core/link/loader.c \
    core/link/loader.h \
    core/link/search.c \
    core/link/search.h \
    core/link/symbols.c \
    core/link/symbols.h

TABLES += \
    core/facts/causes.tsv \
    core/facts/complaints.tsv \
    core/facts/gpu_builds.tsv \
    core/facts/messages.tsv \
    core/facts/names.tsv \
    core/facts/names_by_arch.tsv \
    core/facts/names_of_headers.tsv \
    core/facts/statuses.tsv

EMBEDDED += \
    core/facts/earlier.txt \
    core/facts/history.txt

EXTRA_DIST += core/facts/make-history

librender_a_SOURCES += \
    tui/render/diagnosis.c \
    tui/render/diagnosis.h

bin_cuenv_SOURCES += \
    tui/cli/commands/diagnose/doctor.c \
    tui/cli/commands/diagnose/explain.c \
    tui/cli/commands/diagnose/find.c \
    tui/cli/commands/diagnose/group.c \
    tui/cli/commands/diagnose/inspect.c

libexec_cuenv_cuenv_screen_SOURCES += \
    tui/screen/views/doctor.c

check_PROGRAMS += \
    tests/fuzz/binary \
    tests/fuzz/log \
    tests/fuzz/records \
    tests/unit/history \
    tests/unit/messages
