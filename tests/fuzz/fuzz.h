/* Feeds a parser damaged copies of a valid input. The parser must accept the original, refuse some copies,
   and give an error with every refusal. The sanitizers judge the rest. `make fuzz` builds the same tests with
   CU_LIBFUZZER, and then libFuzzer goes on from the same input. */
#pragma once

#include "core/base/files.h"
#include "tests/fuzz/mutate.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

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

/* libFuzzer runs once in a process and then exits, so each parser gets a child. */
static void run_libfuzzer(const char *name, Parser parse, const void *valid, size_t size) {
    g_autofree char *corpus = cu_path("corpus", name);
    g_autofree char *sample = cu_path(corpus, "sample");
    g_autofree char *command = g_strdup_printf("%s -timeout=10 -artifact_prefix=%s- %s %s", name, name,
                                               g_getenv("CUENV_FUZZ_FLAGS"), corpus);
    assert_true(cu_folder_make(corpus, NULL) && g_file_set_contents(sample, valid, (gssize)size, NULL));
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        g_autofree char *log = g_strconcat(name, ".log", NULL);
        assert_non_null(freopen(log, "w", stderr));
        /* cmocka would jump out of libFuzzer, which then could not save the input. */
        static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
            signal(faults[i], SIG_DFL);
        g_setenv("CMOCKA_TEST_ABORT", "1", TRUE);
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
        g_auto(GStrv) words = g_strsplit(command, " ", -1);
        parser_under_test = parse;
        exit(LLVMFuzzerRunDriver(&(int){(int)g_strv_length(words)}, &words, test_one_input));
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (status != 0)
        fail_msg("libFuzzer found a fault: see %s.log in %s", name, g_get_current_dir());
}
#endif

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
#ifdef CU_LIBFUZZER
    run_libfuzzer(name, parse, valid, size);
#endif
}

/* For use in a TEST, whose name the target takes. */
#define fuzz(parse, text) fuzz_bytes(__func__, parse, text, strlen(text), 3000)
