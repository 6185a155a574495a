#include "core/facts/offers.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

enum { SHARED_MARK = '~', KEYS = 1024 };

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

static const char *without_mark(const char *pattern) {
    return pattern + (*pattern == SHARED_MARK);
}

/* A number made of the first two characters that tell names apart. */
static guint key_of(CuOfferedKind kind, const char *name) {
    if (kind == CU_OFFERED_LIBRARY && strncmp(name, "lib", 3) == 0)
        name += 3;
    return *name ? ((guchar)name[0] * 32U + (guchar)name[1]) % KEYS : 0;
}

/* Rules out most names at a glance, since a folder such as /usr/lib has thousands. */
static bool may_match(CuOfferedKind kind, const char *name) {
    static bool is_used[CU_OFFERED_KINDS][KEYS];
    static gsize filled[CU_OFFERED_KINDS];
    if (g_once_init_enter(&filled[kind])) {
        for (const CuOffer *offer = cu_offers; offer->name; offer++)
            for (const char *const *pattern = patterns_of(offer, kind); *pattern; pattern++)
                is_used[kind][key_of(kind, without_mark(*pattern))] = true;
        g_once_init_leave(&filled[kind], 1);
    }
    return is_used[kind][key_of(kind, name)];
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
    if (!may_match(kind, name))
        return best;
    for (const CuOffer *offer = cu_offers; offer->name; offer++) {
        for (const char *const *marked = patterns_of(offer, kind); *marked; marked++) {
            const char *pattern = without_mark(*marked);
            if (matches(pattern, name) && (!best.offer || is_more_exact(pattern, best.pattern, name)))
                best = (Match){offer, pattern, **marked == SHARED_MARK};
        }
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
