/* Strings and lists of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Runs a statement with ITEM, of pointer type TYPE, set to each element of a GPtrArray that holds no NULL. */
#define CU_EACH(type, item, array)                                                                           \
    for (type item = NULL, **item##_at = (void *)(array)->pdata;                                             \
         (guint)((gpointer *)item##_at - (array)->pdata) < (array)->len && ((item) = *item##_at);            \
         item##_at++)

/* An empty list that owns the strings added to it. */
GPtrArray *cu_strings_new(void);
void cu_strings_add(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool cu_strings_contain(const GPtrArray *strings, const char *text);
void cu_strings_sort(GPtrArray *strings);
char *cu_strings_join(const GPtrArray *strings, const char *separator);

/* Whether NAME matches one of the shell PATTERNS, which end with NULL. */
bool cu_text_matches(const char *name, const char *const *patterns);

/* Whether TEXT needs no quoting in any shell, makefile or flag. */
bool cu_text_is_plain(const char *text);

/* TEXT as one word of a POSIX shell command, quoted only where it must be. */
char *cu_text_quote(const char *text);

/* TEXT as valid UTF-8 with control characters spelled out, so that it cannot steer a terminal. */
char *cu_text_printable(const char *text);

/* TEXT from after the mark that Windows editors put first, if it has one. */
char *cu_text_skip_byte_order_mark(char *text);

/* The one of CHOICES that WORD most likely misspells, or NULL. */
const char *cu_text_nearest(const char *word, const GPtrArray *choices);

/* Eight hex digits that name TEXT. Ids are built from it, so it never changes. */
char *cu_text_digest(const char *text);
