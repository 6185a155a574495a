#include "core/base/text.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_GUESSED_WORD = 32, MOST_TYPOS = 2 };

GPtrArray *cu_strings_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void cu_strings_add(GPtrArray *strings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool cu_strings_contain(const GPtrArray *strings, const char *text) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, NULL);
}

static int compare_naturally(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

void cu_strings_sort(GPtrArray *strings) {
    g_ptr_array_sort(strings, compare_naturally);
}

char *cu_strings_join(const GPtrArray *strings, const char *separator) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < strings->len; i++)
        g_string_append(g_string_append(joined, i ? separator : ""), strings->pdata[i]);
    return g_string_free(joined, FALSE);
}

bool cu_text_matches(const char *name, const char *const *patterns) {
    for (; *patterns; patterns++)
        if ((**patterns == *name || !g_ascii_isalnum(**patterns)) && fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

bool cu_text_is_plain(const char *text) {
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("/._-+:@,=", *at))
            return false;
    return *text != '\0' && *text != '=';
}

char *cu_text_quote(const char *text) {
    return cu_text_is_plain(text) ? g_strdup(text) : g_shell_quote(text);
}

char *cu_text_printable(const char *text) {
    GString *safe = g_string_sized_new(strlen(text));
    while (*text) {
        const gunichar letter = g_utf8_get_char_validated(text, -1);
        if ((gint32)letter < 0) {
            g_string_append_printf(safe, "\\x%02x", (guchar)*text++);
            continue;
        }
        if (g_unichar_isprint(letter))
            g_string_append_unichar(safe, letter);
        else
            g_string_append_printf(safe, letter < 0x80 ? "\\x%02x" : "\\u%04x", letter);
        text = g_utf8_next_char(text);
    }
    return g_string_free(safe, FALSE);
}

char *cu_text_skip_byte_order_mark(char *text) {
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

static size_t edit_distance(const char *from, const char *to) {
    size_t row[LONGEST_GUESSED_WORD + 1] = {0};
    const size_t length = strlen(from);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *to; to++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (from[i - 1] != *to);
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *cu_text_nearest(const char *word, const GPtrArray *choices) {
    const char *nearest = NULL;
    size_t least = MOST_TYPOS + 1;
    if (strlen(word) > LONGEST_GUESSED_WORD)
        return NULL;
    CU_EACH (const char *, choice, choices) {
        const size_t distance = edit_distance(word, choice);
        if (distance < least) {
            least = distance;
            nearest = choice;
        }
    }
    return nearest;
}

char *cu_text_digest(const char *text) {
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    digest[8] = '\0';
    return digest;
}
