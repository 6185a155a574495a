#include "core/cluster/fleet.h"

#include "core/base/text.h"
#include "core/cluster/snapshot.h"

#include <string.h>

#define OBJECT_START "{\"" CU_SNAPSHOT_KEY "\""
#define STATE_START "\"state\":"

enum { LINE_BYTES = 4 * 1024 * 1024, MOST_PARTS = 4096 };

typedef struct {
    CuFleet *fleet;
    const char *source;
    bool file_named;
    guint64 line;
    const char *label; /* what pdsh or srun put before the line, or "" */
} Reader;

typedef struct {
    char *node;
    GPtrArray *states; /* by part, NULL until it comes; owned by fleet->states */
    guint missing;
} Pending;

static void free_group(void *data) {
    CuGroup *group = data;
    json_decref(group->state);
    g_ptr_array_unref(group->nodes);
    g_free(group);
}

static void free_rates(void *data) {
    CuNodeRates *measured = data;
    g_free(measured->node);
    json_decref(measured->rates);
    g_free(measured);
}

static void free_pending(void *data) {
    Pending *pending = data;
    g_free(pending->node);
    g_ptr_array_unref(pending->states);
    g_free(pending);
}

static void free_json(void *value) {
    json_decref(value);
}

/* The same in whatever order the keys came. */
static guint hash_state(const void *state) {
    guint hash = 0;
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach((json_t *)state, name, section) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(section, key, value) hash +=
            g_str_hash(json_is_string(value) ? json_string_value(value) : "") * (g_str_hash(key) | 1U);
    }
    return hash;
}

static gboolean states_are_equal(const void *left, const void *right) {
    return json_equal(left, right);
}

CuFleet *cu_fleet_new(void) {
    CuFleet *fleet = g_new(CuFleet, 1);
    fleet->groups = g_ptr_array_new_with_free_func(free_group);
    fleet->rates = g_ptr_array_new_with_free_func(free_rates);
    fleet->garbled = cu_strings_new();
    fleet->states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_json);
    fleet->by_pieces =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    fleet->by_state = g_hash_table_new(hash_state, states_are_equal);
    fleet->pending = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_pending);
    return fleet;
}

void cu_fleet_free(CuFleet *fleet) {
    g_ptr_array_unref(fleet->groups);
    g_ptr_array_unref(fleet->rates);
    g_ptr_array_unref(fleet->garbled);
    g_hash_table_unref(fleet->states);
    g_hash_table_unref(fleet->by_pieces);
    g_hash_table_unref(fleet->by_state);
    g_hash_table_unref(fleet->pending);
    g_free(fleet);
}

static json_t *merge_states(const GPtrArray *states) {
    json_t *whole = json_object();
    CU_EACH (json_t *, state, states) {
        const char *name = NULL;
        json_t *section = NULL;
        json_object_foreach(state, name, section) {
            json_t *earlier = json_object_get(whole, name);
            json_t *merged = earlier ? json_copy(earlier) : json_incref(section);
            if (earlier)
                json_object_update(merged, section);
            if (json_object_size(merged))
                json_object_set(whole, name, merged);
            json_decref(merged);
        }
    }
    return whole;
}

static CuGroup *group_of_state(CuFleet *fleet, json_t *state) {
    CuGroup *group = g_hash_table_lookup(fleet->by_state, state);
    if (group)
        return group;
    group = g_new(CuGroup, 1);
    *group = (CuGroup){json_incref(state), cu_strings_new()};
    g_ptr_array_add(fleet->groups, group);
    g_hash_table_insert(fleet->by_state, state, group);
    return group;
}

static void add_node(CuFleet *fleet, const Pending *node) {
    g_autoptr(GBytes) pieces = g_bytes_new(node->states->pdata, node->states->len * sizeof(void *));
    CuGroup *group = g_hash_table_lookup(fleet->by_pieces, pieces);
    if (!group) {
        g_autoptr(json_t) state = merge_states(node->states);
        group = group_of_state(fleet, state);
        g_hash_table_insert(fleet->by_pieces, g_bytes_ref(pieces), group);
    }
    g_ptr_array_add(group->nodes, g_strdup(node->node));
}

/* srun's labels are task numbers, and pdsh's are the names that the user gave. */
static char *name_node(const Reader *reader, const char *host) {
    const bool is_name = reader->label[strspn(reader->label, G_CSET_DIGITS)] != '\0';
    const char *name = is_name ? reader->label : host;
    return reader->file_named ? g_strdup_printf("%s (%s)", name, reader->source) : g_strdup(name);
}

static Pending *find_pending(const Reader *reader, const char *key, json_t *head, guint parts) {
    Pending *pending = g_hash_table_lookup(reader->fleet->pending, key);
    if (pending)
        return pending;
    pending = g_new(Pending, 1);
    *pending = (Pending){name_node(reader, cu_json_get_text(head, "host")), g_ptr_array_new(), parts};
    g_ptr_array_set_size(pending->states, (gint)parts);
    g_hash_table_insert(reader->fleet->pending, g_strdup(key), pending);
    if (json_is_object(json_object_get(head, "gb_per_s"))) {
        const CuNodeRates measured = {g_strdup(pending->node),
                                      json_incref(json_object_get(head, "gb_per_s"))};
        g_ptr_array_add(reader->fleet->rates, g_memdup2(&measured, sizeof measured));
    }
    return pending;
}

static const char *add_part(const Reader *reader, json_t *head, json_t *state) {
    const json_int_t parts = MAX(json_integer_value(json_object_get(head, "parts")), 1);
    const json_int_t part = json_integer_value(json_object_get(head, "part"));
    if (parts > MOST_PARTS || part < 0 || part >= parts)
        return "its part number is out of range";
    g_autofree char *key = g_strdup_printf("%s %s %lld %lld", reader->label, cu_json_get_text(head, "host"),
                                           json_integer_value(json_object_get(head, "pid")), parts);
    Pending *pending = find_pending(reader, key, head, (guint)parts);
    pending->missing -= pending->states->pdata[part] == NULL;
    pending->states->pdata[part] = state;
    if (pending->missing == 0) {
        add_node(reader->fleet, pending);
        g_hash_table_remove(reader->fleet->pending, key);
    }
    return NULL;
}

static bool is_state(json_t *state) {
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach(state, name, section) if (!json_is_object(section)) return false;
    return json_is_object(state);
}

/* Most nodes have a state that was seen before, and then only the few bytes before it are parsed. */
static const char *read_object(const Reader *reader, const char *text) {
    const char *tail = strstr(text, STATE_START);
    json_t *state = tail ? g_hash_table_lookup(reader->fleet->states, tail) : NULL;
    g_autofree char *brief =
        state ? g_strdup_printf("%.*s" STATE_START "0}", (int)(tail - text), text) : NULL;
    g_autoptr(json_t) head = json_loads(brief ? brief : text, 0, NULL);
    const json_int_t format = json_integer_value(json_object_get(head, CU_SNAPSHOT_KEY));
    if (format > CU_SNAPSHOT_FORMAT)
        return "this snapshot is from a newer cuenv";
    if (!tail || format != CU_SNAPSHOT_FORMAT || !cu_json_get_text(head, "host") ||
        !(state || is_state(json_object_get(head, "state"))))
        return "this snapshot is cut short or changed";
    if (!state)
        g_hash_table_insert(reader->fleet->states, g_strdup(tail),
                            state = json_incref(json_object_get(head, "state")));
    return add_part(reader, head, state);
}

static void note_garbled(const Reader *reader, const char *why) {
    cu_strings_add(reader->fleet->garbled, "%s:%" G_GUINT64_FORMAT ": %s", reader->source, reader->line, why);
}

static void read_line(Reader *reader, char *line) {
    char *object = strstr(g_strstrip(line), OBJECT_START);
    if (!object && *line) {
        g_autofree char *why = g_strdup_printf("not a snapshot: %.100s", line);
        note_garbled(reader, why);
    }
    g_autofree char *label =
        object ? g_strndup(line, MIN(strcspn(line, ":"), (size_t)(object - line))) : NULL;
    reader->label = label;
    while (object) {
        char *next = strstr(object + 1, OBJECT_START);
        g_autofree char *text =
            g_strchomp(g_strndup(object, next ? (size_t)(next - object) : strlen(object)));
        const char *why = read_object(reader, text);
        if (why)
            note_garbled(reader, why);
        object = next;
    }
    reader->label = "";
}

/* A snapshot that jq or an editor spread over lines starts with a lone brace, and so does its end. */
static void read_spread(Reader *reader, FILE *stream, char *line) {
    g_autoptr(GString) joined = g_string_new("{");
    bool ended = false;
    while (!ended && joined->len < LINE_BYTES && fgets(line, LINE_BYTES, stream)) {
        ended = *line == '}';
        g_string_append(joined, g_strstrip(line));
        reader->line++;
    }
    read_line(reader, joined->str);
}

void cu_fleet_read(CuFleet *fleet, FILE *stream, const char *source, bool file_named) {
    g_autofree char *buffer = g_malloc(LINE_BYTES);
    Reader reader = {fleet, source, file_named, 0, ""};
    while (fgets(buffer, LINE_BYTES, stream)) {
        char *line = buffer + (g_str_has_prefix(buffer, "\xef\xbb\xbf") ? 3 : 0);
        reader.line++;
        if (strlen(buffer) == LINE_BYTES - 1) {
            note_garbled(&reader, "the line is longer than the limit of 4 MiB, so the rest was not read");
            return;
        }
        if (g_str_equal(g_strchomp(line), "{"))
            read_spread(&reader, stream, buffer);
        else
            read_line(&reader, line);
    }
}

static int compare_larger_first(const void *left, const void *right) {
    return (int)(*(const CuGroup *const *)right)->nodes->len -
           (int)(*(const CuGroup *const *)left)->nodes->len;
}

void cu_fleet_finish(CuFleet *fleet) {
    GHashTableIter unfinished;
    g_hash_table_iter_init(&unfinished, fleet->pending);
    for (void *pending = NULL; g_hash_table_iter_next(&unfinished, NULL, &pending);)
        cu_strings_add(fleet->garbled, "%s: part of its snapshot is missing",
                       ((const Pending *)pending)->node);
    CU_EACH (CuGroup *, group, fleet->groups)
        cu_strings_sort(group->nodes);
    g_ptr_array_sort(fleet->groups, compare_larger_first);
}
