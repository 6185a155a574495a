#include "core/install/url.h"

#include <string.h>

char *cu_url_public(const char *text) {
    static const char *const secrets[] = {
        "(://)(?:[^/:\\s]*:(?![0-9]+/)[^\\s]*|[^/\\s]*)@", /* also a password with an unescaped / */
        "((?:https?)://[^\\s]*?)/t/[^/\\s]+",              /* a conda token */
        "((?:https?)://[^?\\s]*)\\?[^\\s']*",
    };
    char *result = g_utf8_make_valid(text, -1);
    const gboolean may_have_secret = strpbrk(text, "@?") || strstr(text, "/t/");
    for (size_t i = 0; may_have_secret && !g_str_has_prefix(text, "file:") && i < G_N_ELEMENTS(secrets);
         i++) {
        g_autoptr(GRegex) pattern = g_regex_new(secrets[i], G_REGEX_CASELESS, 0, NULL);
        g_autofree char *before = result;
        result = g_regex_replace(pattern, before, -1, 0, "\\1", 0, NULL);
    }
    return result;
}

char *cu_url_resolve(const char *base, const char *reference) {
    g_autofree char *url = g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL);
    return url ? cu_url_public(url) : NULL;
}
