#include "core/install/nvidia/makeself.h"

#include <string.h>

static char *capture(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* makeself 2.4.2 and later name the count; earlier ones write it into each command. */
static gint64 find_start(const char *head) {
    g_autofree char *named = capture(head, "^skip=\"?([0-9]+)");
    g_autofree char *count = named ? g_strdup(named) : capture(head, "offset=`head -n ([0-9]+) ");
    const char *at = count ? head : NULL;
    for (guint64 lines = count ? g_ascii_strtoull(count, NULL, 10) : 0; at && lines > 0; lines--)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    return at ? at - head : 0;
}

/* All zeros stand for none. */
static void find_checksum(const char *head, CuMakeself *header) {
    static const char *const patterns[] = {"^MD5=\"([0-9a-f]{32})\"", "^SHA=\"([0-9a-f]{64})\""};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autofree char *digits = capture(head, patterns[i]);
        if (digits && digits[strspn(digits, "0")])
            g_strlcpy(header->checksum, digits, sizeof header->checksum);
    }
}

bool cu_makeself_parse(const char *head, gint64 file_size, CuMakeself *header, GError **error) {
    g_autofree char *sizes = capture(head, "^filesizes=\"([0-9 ]+)\"");
    *header = (CuMakeself){.start = find_start(head)};
    if (!sizes || !header->start)
        return cu_fail(error, "it is not a makeself installer, as NVIDIA's are from CUDA 10.1 on");
    if (strchr(g_strstrip(sizes), ' '))
        return cu_fail(error, "it has several payloads, which NVIDIA's installers do not");
    const gint64 stated = g_ascii_strtoll(sizes, NULL, 10);
    header->size = file_size - header->start;
    if (header->size < stated)
        return cu_fail(
            error, "it is truncated: its payload has %" G_GINT64_FORMAT " bytes instead of %" G_GINT64_FORMAT,
            header->size, stated);
    /* makeself ignores what follows the payload, but its sum would then not cover the file. */
    if (header->size == stated)
        find_checksum(head, header);
    return true;
}
