#include "core/base/secrets.h"

#include <glib.h>
#include <string.h>

#define AFTER_SCHEME "(?<!file)://"

char *cu_secrets_hide(const char *text) {
    /* \K leaves out of the match all that comes before it. */
    static const char *const secrets[] = {
        AFTER_SCHEME "\\K(?:[^/:\\s]*:(?![0-9]+\\b)(?:(?!://).)*|\\S*)(?=@)", /* a user, and a password */
        AFTER_SCHEME "\\S*?/t/\\K[^/\\s]+",                                   /* a conda token */
        AFTER_SCHEME "[^?\\s]*\\?\\K[^\\s']+",                                /* a query */
    };
    char *result = g_strdup(text);
    for (size_t i = 0; i < G_N_ELEMENTS(secrets) && strstr(text, "://"); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(secrets[i], G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_autofree char *before = result;
        result = g_regex_replace_literal(pattern, before, -1, 0, "***", 0, NULL);
        if (!result)
            return g_strdup("***");
    }
    return result;
}
