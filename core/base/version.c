#include "core/base/version.h"

#include <string.h>

enum { MOST_DIGITS = 9 };

CuVersion cu_version_scan(const char *text, const char **end) {
    CuVersion version = {0};
    const char *after = text;
    for (const char *at = text; version.count < CU_VERSION_PARTS; at = after + 1) {
        guint value = 0;
        size_t digits = 0;
        while (g_ascii_isdigit(at[digits]))
            value = value * 10 + (guint)(at[digits++] - '0');
        if (digits == 0 || digits > MOST_DIGITS)
            break;
        version.part[version.count++] = value;
        after = at + digits;
        if (*after != '.')
            break;
    }
    if (end)
        *end = after;
    return version;
}

CuVersion cu_version_parse(const char *text) {
    const char *end = NULL;
    const CuVersion version = cu_version_scan(text, &end);
    return *end ? (CuVersion){0} : version;
}

CuVersion cu_version_parse_release(const char *text) {
    g_autofree char *lowered = g_strstrip(g_ascii_strdown(text, -1));
    const char *at = lowered;
    if (g_str_has_prefix(at, "cuda"))
        at += strlen("cuda");
    else if (g_str_has_prefix(at, "cu"))
        at += strlen("cu");
    const bool named = at != lowered;
    if (named)
        at += strspn(at, "-_ @=/");
    const CuVersion version = cu_version_parse(at + (*at == 'v'));
    /* Wheel tags leave the dot out: cu92 is 9.2, cu126 is 12.6 and cu1210 is 12.10, but cu12 is 12. */
    const guint tag = version.part[0];
    if (!named || version.count != 1 || tag < 75)
        return version;
    const guint base = tag < 1000 ? 10 : 100;
    return (CuVersion){{tag / base, tag % base}, 2};
}

CuVersion cu_version_from_cuda(guint number) {
    return (CuVersion){{number / 1000, number % 1000 / 10}, 2};
}

CuVersion cu_version_cut(CuVersion version, guint count) {
    while (version.count > count)
        version.part[--version.count] = 0;
    return version;
}

CuVersion cu_version_series(CuVersion version) {
    return cu_version_cut(version, 2);
}

int cu_version_compare(CuVersion left, CuVersion right) {
    for (guint i = 0; i < CU_VERSION_PARTS; i++)
        if (left.part[i] != right.part[i])
            return left.part[i] < right.part[i] ? -1 : 1;
    return 0;
}

bool cu_version_starts_with(CuVersion version, CuVersion prefix) {
    return prefix.count && version.count >= prefix.count && !cu_version_conflicts(version, prefix);
}

bool cu_version_conflicts(CuVersion left, CuVersion right) {
    return memcmp(left.part, right.part, MIN(left.count, right.count) * sizeof left.part[0]) != 0;
}

CuVersionText cu_version_text(CuVersion version) {
    CuVersionText result = {"unknown"};
    gulong length = 0;
    for (guint i = 0; i < version.count; i++)
        length += (gulong)g_snprintf(result.text + length, sizeof result.text - length, i ? ".%u" : "%u",
                                     version.part[i]);
    return result;
}
