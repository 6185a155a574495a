#include "core/facts/offers.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

enum { SHARED_MARK = '~', KEY_LENGTH = 3, KEYS = 251 };

const CuOffer cu_offers[] = {
#include "core/facts/offers.rows"
    {0},
};

typedef struct {
    const CuOffer *offer;
    const char *pattern;
    bool shared;
} Match;

static const char *const *patterns_of(const CuOffer *offer, CuOfferedKind kind) {
    const char *const *const lists[] = {offer->headers, offer->libraries, offer->programs};
    return lists[kind];
}

/* A number made of the first characters that tell names apart. */
static guint key_of(CuOfferedKind kind, const char *name) {
    if (kind == CU_OFFERED_LIBRARY && strncmp(name, "lib", strlen("lib")) == 0)
        name += strlen("lib");
    guint key = 0;
    for (int i = 0; i < KEY_LENGTH && name[i]; i++)
        key = key * 31 + (guchar)name[i];
    return key % KEYS;
}

/* The few Match that start as NAME does. A folder such as /usr/lib has thousands of names to try. */
static const GSList *candidates_for(CuOfferedKind kind, const char *name) {
    static GSList *by_key[CU_OFFERED_KINDS][KEYS];
    static gsize filled[CU_OFFERED_KINDS];
    if (g_once_init_enter(&filled[kind])) {
        for (const CuOffer *offer = cu_offers; offer->name; offer++) {
            for (const char *const *marked = patterns_of(offer, kind); *marked; marked++) {
                const bool shared = **marked == SHARED_MARK;
                const Match match = {offer, shared ? *marked + 1 : *marked, shared};
                GSList **list = &by_key[kind][key_of(kind, match.pattern)];
                *list = g_slist_append(*list, g_memdup2(&match, sizeof match));
            }
        }
        g_once_init_leave(&filled[kind], 1);
    }
    return by_key[kind][key_of(kind, name)];
}

/* As fnmatch, which is left only what follows the plain start of the pattern. */
static bool matches(const char *pattern, const char *name) {
    for (; *pattern != '*' && *pattern != '[' && *pattern != '?'; pattern++, name++) {
        if (*pattern != *name)
            return false;
        if (!*pattern)
            return true;
    }
    return strcmp(pattern, "*") == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool is_more_exact(const char *pattern, const char *than, const char *name) {
    if (strcmp(than, name) == 0)
        return false;
    return strcmp(pattern, name) == 0 || strlen(pattern) > strlen(than);
}

static Match best_match(CuOfferedKind kind, const char *name) {
    Match best = {0};
    for (const GSList *item = candidates_for(kind, name); item; item = item->next) {
        const Match *match = item->data;
        if (matches(match->pattern, name) &&
            (!best.offer || is_more_exact(match->pattern, best.pattern, name)))
            best = *match;
    }
    return best;
}

const CuOffer *cu_offer_of_file(CuOfferedKind kind, const char *name) {
    g_autofree char *top = g_strndup(name, strcspn(name, "/"));
    return best_match(kind, top).offer;
}

bool cu_offer_is_sole_supplier(CuOfferedKind kind, const char *name) {
    const Match match = best_match(kind, name);
    return match.offer && !match.shared;
}
