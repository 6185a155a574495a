#include "core/facts/history.h"

#include "core/facts/releases.h"

#include <stdio.h>
#include <string.h>

/* Text, not arrays of pointers, so that they cost nothing until they are read. */
static const char sampled[] =
#include "core/facts/history.txt.inc"
    ;
static const char earlier[] =
#include "core/facts/earlier.txt.inc"
    ;

struct CuHistory {
    GStringChunk *text;
    GPtrArray *lifetimes;
    GHashTable *by_name;
};

static CuLifetime *parse_lifetime(const char *line) {
    CuLifetime *lifetime = g_new0(CuLifetime, 1);
    char releases[4][8] = {{0}};
    char source[8] = "";
    if (sscanf(line, "@ %47s %7s %7s %7s %7s %7s", lifetime->header, releases[0], releases[1], releases[2],
               releases[3], source) > 0) {
        lifetime->is_unsure = g_str_equal(source, "unsure");
        lifetime->before = cu_version_parse(releases[0]);
        lifetime->first = cu_version_parse(releases[1]);
        lifetime->last = cu_version_parse(releases[2]);
        lifetime->after = cu_version_parse(releases[3]);
    }
    return lifetime;
}

static void add_name(CuHistory *history, char *name, CuLifetime *lifetime) {
    char *type_letter = strchr(name, '?');
    if (!type_letter)
        g_hash_table_insert(history->by_name, name, lifetime);
    for (const char *letter = "SDCZ"; type_letter && *letter; letter++) {
        *type_letter = *letter;
        g_hash_table_insert(history->by_name, g_string_chunk_insert(history->text, name), lifetime);
    }
}

static void add_table(CuHistory *history, const char *table) {
    char *end = NULL;
    for (char *line = g_string_chunk_insert(history->text, table); (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        if (line[0] == '@')
            g_ptr_array_add(history->lifetimes, parse_lifetime(line));
        else if (line[0] != '#')
            add_name(history, line, history->lifetimes->pdata[history->lifetimes->len - 1]);
    }
}

CuHistory *cu_history_load(void) {
    CuHistory *history = g_new(CuHistory, 1);
    *history = (CuHistory){g_string_chunk_new(4096), g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new(g_str_hash, g_str_equal)};
    add_table(history, sampled);
    add_table(history, earlier);
    return history;
}

void cu_history_free(CuHistory *history) {
    g_string_chunk_free(history->text);
    g_ptr_array_unref(history->lifetimes);
    g_hash_table_unref(history->by_name);
    g_free(history);
}

const CuLifetime *cu_history_find(const CuHistory *history, const char *name) {
    const CuLifetime *lifetime = g_hash_table_lookup(history->by_name, name);
    if (lifetime || !(g_str_has_suffix(name, "_ptsz") || g_str_has_suffix(name, "_ptds")))
        return lifetime;
    /* Headers paste these endings on, for the per-thread default stream. */
    g_autofree char *plain = g_strndup(name, strlen(name) - strlen("_ptsz"));
    return g_hash_table_lookup(history->by_name, plain);
}

const CuLifetime *cu_history_find_header(const CuHistory *history, const char *header) {
    g_autofree char *name = g_strconcat("<", header, ">", NULL);
    return cu_history_find(history, name);
}

bool cu_lifetime_excludes(const CuLifetime *lifetime, CuVersion release) {
    const CuVersion series = cu_version_series(release);
    if (!lifetime || !release.count)
        return false;
    const bool too_early = release.count == 1 ? release.part[0] < lifetime->first.part[0]
                                              : cu_version_compare(series, lifetime->before) <= 0;
    return (lifetime->before.count && too_early) ||
           (lifetime->after.count && cu_version_compare(series, lifetime->after) >= 0);
}

bool cu_lifetime_is_bounded(const CuLifetime *lifetime) {
    return lifetime && (lifetime->before.count || lifetime->after.count);
}

static bool are_adjacent(CuVersion older, CuVersion newer) {
    const CuSeries *series = cu_series_find(older);
    return series && series + 1 == cu_series_find(newer);
}

char *cu_lifetime_describe(const CuLifetime *lifetime) {
    GString *text = g_string_new(NULL);
    if (are_adjacent(lifetime->before, lifetime->first))
        g_string_append_printf(text, "came in CUDA %s", cu_version_text(lifetime->first).text);
    else if (lifetime->before.count)
        g_string_append_printf(text, "came after CUDA %s, by %s", cu_version_text(lifetime->before).text,
                               cu_version_text(lifetime->first).text);
    if (lifetime->after.count)
        g_string_append_printf(text, "%s%s CUDA %s (%s still has it)", text->len ? " and " : "",
                               are_adjacent(lifetime->last, lifetime->after) ? "left in" : "had left by",
                               cu_version_text(lifetime->after).text, cu_version_text(lifetime->last).text);
    if (!text->len)
        g_string_append_printf(text, "is in every release from CUDA %s to %s",
                               cu_version_text(lifetime->first).text, cu_version_text(lifetime->last).text);
    if (lifetime->is_unsure)
        g_string_prepend(text, "probably ");
    return g_string_free(text, FALSE);
}

CuVersion cu_lifetime_nearest(const CuLifetime *lifetime, CuVersion near) {
    if (lifetime->after.count && (!near.count || cu_version_compare(near, lifetime->last) > 0))
        return lifetime->last;
    if (near.count >= 2 && !cu_lifetime_excludes(lifetime, near))
        return cu_version_series(near);
    return lifetime->first;
}
