/* Feeds a parser damaged copies of a valid input. The parser must accept the original, refuse some copies,
   and give an error with every refusal. The sanitizers judge the rest. `make fuzz` builds the same tests with
   CU_LIBFUZZER, and then libFuzzer does the damage. */
#pragma once

#include "core/base/files.h"
#include "tests/fuzz/mutate.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef bool (*Parser)(const GString *input, GError **error);

static inline bool try_input(Parser parse, const void *bytes, size_t size) {
    /* No room to spare, so that AddressSanitizer sees a read past the end. */
    g_autofree char *copy = g_malloc0(size + 1);
    if (size)
        memcpy(copy, bytes, size);
    g_autoptr(GError) error = NULL;
    const bool accepted = parse(&(GString){copy, size, size + 1}, &error);
    assert_true(accepted == !error);
    return accepted;
}

#ifdef CU_LIBFUZZER
int LLVMFuzzerRunDriver(int *count, char ***words, int (*test)(const uint8_t *, size_t));
static Parser parser_under_test;

static int test_one_input(const uint8_t *bytes, size_t size) {
    try_input(parser_under_test, bytes, size);
    return 0;
}

static void become_libfuzzer(const char *name, Parser parse, const void *valid, size_t size) {
    g_autofree char *corpus = cu_path("corpus", name);
    g_autofree char *sample = cu_path(corpus, "sample");
    assert_true(cu_folder_make(corpus, NULL) && g_file_set_contents(sample, valid, (gssize)size, NULL));
    /* cmocka's handlers would jump out of libFuzzer, which then could not save the input. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        signal(faults[i], SIG_DFL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    /* Leaks are looked for only at the end, since each look takes as long as a hundred inputs. */
    g_autofree char *command = g_strdup_printf("%s -detect_leaks=0 -timeout=10 -artifact_prefix=%s- %s %s",
                                               name, name, g_getenv("CUENV_FUZZ_FLAGS"), corpus);
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    parser_under_test = parse;
    LLVMFuzzerRunDriver(&(int){(int)g_strv_length(words)}, &words, test_one_input);
}

/* libFuzzer ends the process that it runs in, so this program starts itself again for each parser. */
static inline void fuzz_bytes(const char *name, Parser parse, const void *valid, size_t size,
                              guint rounds G_GNUC_UNUSED) {
    const char *target = g_getenv("CUENV_FUZZ_TARGET");
    if (g_strcmp0(target, name) == 0)
        become_libfuzzer(name, parse, valid, size);
    if (target)
        return;
    g_autofree char *command = g_strdup_printf(
        "CUENV_FUZZ_TARGET=%s CMOCKA_TEST_ABORT=1 /proc/%d/exe >%s.log 2>&1", name, getpid(), name);
    if (system(command) != 0) // NOLINT(cert-env33-c)
        fail_msg("libFuzzer found a fault: see libfuzzer/%s.log", name);
}
#else
static inline void fuzz_bytes(const char *name G_GNUC_UNUSED, Parser parse, const void *valid, size_t size,
                              guint rounds) {
    assert_true(try_input(parse, valid, size));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    guint refused = 0;
    for (guint round = fuzz_rounds(rounds); round > 0; round--) {
        g_autoptr(GByteArray) damaged =
            round % 2 ? mutate(random, valid, size) : mutate_text(random, valid, size);
        refused += !try_input(parse, damaged->data, damaged->len);
    }
    assert_true(refused > 0);
}
#endif

/* For use in a TEST, whose name the target takes. */
#define fuzz(parse, text) fuzz_bytes(__func__, parse, text, strlen(text), 1000)
