/* Seeded damage, and files in memory to hold it. CUENV_FUZZ_ROUNDS lengthens a run. */
#pragma once

#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>

static inline guint fuzz_rounds(guint usual) {
    const char *text = g_getenv("CUENV_FUZZ_ROUNDS");
    return text ? (guint)g_ascii_strtoull(text, NULL, 10) : usual;
}

/* Changes a few bytes, mostly to the values that break sizes and offsets, and now and then cuts the end off.
 */
static inline GByteArray *mutate(GRand *random, const void *bytes, size_t size) {
    static const guint8 edges[] = {0, 1, 8, 0x7f, 0x80, 0xff};
    GByteArray *copy = g_byte_array_append(g_byte_array_new(), bytes, (guint)size);
    for (int changes = g_rand_int_range(random, 1, 12); changes > 0; changes--)
        copy->data[g_rand_int_range(random, 0, (int)size)] =
            g_rand_boolean(random) ? edges[g_rand_int_range(random, 0, sizeof edges)]
                                   : (guint8)g_rand_int(random);
    return g_rand_int_range(random, 0, 8)
               ? copy
               : g_byte_array_set_size(copy, (guint)g_rand_int_range(random, 0, (int)size));
}

/* Repeats, drops or changes a short run of bytes, which keeps more of a text's syntax whole. */
static inline GByteArray *mutate_text(GRand *random, const void *bytes, size_t size) {
    GString *text = g_string_new_len(bytes, (gssize)size);
    const int at = g_rand_int_range(random, 0, (int)size);
    const int length = g_rand_int_range(random, 1, MIN((int)size - at, 12) + 1);
    const int kind = g_rand_int_range(random, 0, 3);
    if (kind == 0)
        g_string_insert_len(text, g_rand_int_range(random, 0, (int)size), (const char *)bytes + at, length);
    else if (kind == 1)
        g_string_erase(text, at, length);
    else
        text->str[at] = (char)g_rand_int_range(random, 1, 0x80);
    return g_bytes_unref_to_array(g_string_free_to_bytes(text));
}

static inline int file_with(const void *bytes, size_t size) {
    const int fd = memfd_create("fuzz", MFD_CLOEXEC);
    assert_int_equal(pwrite(fd, bytes, size, 0), size);
    return fd;
}
