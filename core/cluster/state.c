#include "core/cluster/state.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CuPoolId name;
    CuPoolId value;
} Entry;

/* A state or a section, sorted by the ids of its names. */
typedef struct {
    const Entry *entries;
    size_t count;
} List;

typedef struct {
    const CuPool *pool;
    GArray *deviations;
    guint absent;
} Comparison;

bool cu_state_is_valid(json_t *state) {
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach(state, name, section) {
        if (!json_is_object(section) || strlen(name) > CU_STATE_LONGEST_TEXT)
            return false;
        const char *key = NULL;
        json_t *text = NULL;
        json_object_foreach(section, key, text) {
            if (!json_is_string(text) || MAX(strlen(key), json_string_length(text)) > CU_STATE_LONGEST_TEXT)
                return false;
        }
    }
    return json_is_object(state);
}

static int compare_names(const void *left, const void *right) {
    return (int)((const Entry *)left)->name - (int)((const Entry *)right)->name;
}

static CuPoolId pack_object(CuPool *pool, json_t *object, CuPoolId (*pack_value)(CuPool *, json_t *)) {
    g_autofree Entry *entries = g_new(Entry, json_object_size(object) + 1);
    size_t count = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (json_is_object(value) && json_object_size(value) == 0)
            continue;
        entries[count].name = cu_pool_add_text(pool, name);
        entries[count++].value = pack_value(pool, value);
    }
    qsort(entries, count, sizeof *entries, compare_names);
    return cu_pool_add(pool, entries, count * sizeof *entries);
}

static CuPoolId pack_text(CuPool *pool, json_t *text) {
    return cu_pool_add_text(pool, json_string_value(text));
}

static CuPoolId pack_section(CuPool *pool, json_t *section) {
    return pack_object(pool, section, pack_text);
}

CuPoolId cu_state_pack(CuPool *pool, json_t *state) {
    return pack_object(pool, state, pack_section);
}

static List list_of(const CuPool *pool, CuPoolId id) {
    size_t size = 0;
    const Entry *entries = cu_pool_get(pool, id, &size);
    return (List){entries, size / sizeof *entries};
}

static const char *text_of(const CuPool *pool, CuPoolId id) {
    return cu_pool_get(pool, id, NULL);
}

void cu_state_unpack(const CuPool *pool, CuPoolId packed, json_t *state) {
    const List sections = list_of(pool, packed);
    for (const Entry *section = sections.entries; section < sections.entries + sections.count; section++) {
        const char *name = text_of(pool, section->name);
        if (!json_object_get(state, name))
            json_object_set_new(state, name, json_object());
        const List texts = list_of(pool, section->value);
        for (const Entry *text = texts.entries; text < texts.entries + texts.count; text++)
            json_object_set_new(json_object_get(state, name), text_of(pool, text->name),
                                json_string(text_of(pool, text->value)));
    }
}

static const Entry *find_namesake(List list, const Entry *entry) {
    return list.count ? bsearch(entry, list.entries, list.count, sizeof *entry, compare_names) : NULL;
}

static void add_deviation(Comparison *comparison, const char *section, const Entry *usual, const Entry *own) {
    const CuPool *pool = comparison->pool;
    if (!own && ++comparison->absent > CU_MOST_ABSENT_LISTED)
        return;
    const CuDeviation deviation = {
        .section = section,
        .key = text_of(pool, own ? own->name : usual->name),
        .usual = usual ? text_of(pool, usual->value) : NULL,
        .value = own ? text_of(pool, own->value) : NULL,
    };
    g_array_append_val(comparison->deviations, deviation);
}

static void compare_texts(Comparison *comparison, const char *section, List usual, List own) {
    for (size_t i = 0; i < own.count; i++) {
        const Entry *counterpart = find_namesake(usual, &own.entries[i]);
        if (!counterpart || counterpart->value != own.entries[i].value)
            add_deviation(comparison, section, counterpart, &own.entries[i]);
    }
    for (size_t i = 0; i < usual.count && comparison->absent <= CU_MOST_ABSENT_LISTED; i++)
        if (!find_namesake(own, &usual.entries[i]))
            add_deviation(comparison, section, &usual.entries[i], NULL);
}

/* What stands for a section that only one state has: a toolkit's version, or else all of it. */
static List summarise(const CuPool *pool, const Entry *section) {
    const List texts = list_of(pool, section->value);
    for (size_t i = 0; i < MIN(texts.count, CU_MOST_ABSENT_LISTED); i++)
        if (g_str_equal(text_of(pool, texts.entries[i].name), "version"))
            return (List){&texts.entries[i], 1};
    return texts;
}

GArray *cu_state_compare(const CuPool *pool, CuPoolId usual, CuPoolId own, bool *lacks_more) {
    Comparison comparison = {pool, g_array_new(FALSE, FALSE, sizeof(CuDeviation)), 0};
    const List usual_sections = list_of(pool, usual);
    const List own_sections = list_of(pool, own);
    for (size_t i = 0; i < own_sections.count; i++) {
        const Entry *section = &own_sections.entries[i];
        const Entry *counterpart = find_namesake(usual_sections, section);
        const char *name = text_of(pool, section->name);
        if (!counterpart)
            compare_texts(&comparison, name, (List){0}, summarise(pool, section));
        else if (counterpart->value != section->value)
            compare_texts(&comparison, name, list_of(pool, counterpart->value),
                          list_of(pool, section->value));
    }
    for (size_t i = 0; i < usual_sections.count && comparison.absent <= CU_MOST_ABSENT_LISTED; i++) {
        const Entry *section = &usual_sections.entries[i];
        if (!find_namesake(own_sections, section))
            compare_texts(&comparison, text_of(pool, section->name), summarise(pool, section), (List){0});
    }
    *lacks_more = comparison.absent > CU_MOST_ABSENT_LISTED;
    return comparison.deviations;
}
