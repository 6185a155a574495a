#include "core/base/url.h"

#include <string.h>

/* After the scheme: a user and a password up to the last @, or a user alone. */
#define LOGIN "(?:[^/\\s]*:.*|[^/\\s]*)@"

static GRegex *new_pattern(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
}

static char *without_secrets(const char *text) {
    /* What each matches is replaced by its first group. */
    static const char *const secrets[] = {
        ("(://)" LOGIN),
        "(^|=)[^/\\s=:]+:(?!//).*@",      /* a login in an address that lacks its scheme */
        "(https?://[^\\s]*?)/t/[^/\\s]+", /* a conda token */
        "(https?://[^?\\s]*)\\?[^\\s']*",
    };
    char *result = g_strdup(text);
    if (g_str_has_prefix(text, "file:") || (!strpbrk(text, "@?") && !strstr(text, "/t/")))
        return result;
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++) {
        g_autoptr(GRegex) pattern = new_pattern(secrets[i]);
        g_autofree char *before = result;
        result = g_regex_replace(pattern, before, -1, 0, "\\1", 0, NULL);
    }
    return result;
}

char *cu_url_public(const char *text) {
    g_autofree char *shown = without_secrets(text);
    return g_utf8_make_valid(shown, -1);
}

bool cu_url_has_secret(const char *text) {
    g_autofree char *shown = without_secrets(text);
    return !g_str_equal(shown, text);
}

bool cu_url_is_ambiguous(const char *url) {
    return strchr(url, '@') && g_regex_match_simple("^\\w+://[^/@]*:[0-9]+/.*@", url, G_REGEX_RAW, 0);
}

static gboolean append_escaped(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED) {
    g_autofree char *login = g_match_info_fetch(match, 0);
    login[strlen(login) - strlen("@")] = '\0';
    g_string_append_uri_escaped(result, login, "%:", FALSE);
    g_string_append_c(result, '@');
    return TRUE;
}

char *cu_url_escape_login(const char *url) {
    g_autoptr(GRegex) pattern = new_pattern("^https?://\\K" LOGIN);
    return g_regex_replace_eval(pattern, url, -1, 0, 0, append_escaped, NULL, NULL);
}

char *cu_url_resolve(const char *base, const char *reference) {
    g_autofree char *url = g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL);
    return url ? cu_url_public(url) : NULL;
}
