#include "core/cluster/reader.h"

#include "core/base/text.h"
#include "core/cluster/snapshot.h"

#include <stdio.h>
#include <string.h>

#define FORMAT_KEY "\"" CU_SNAPSHOT_KEY "\""
#define OBJECT_START "{" FORMAT_KEY
#define STATE_START "\"state\":"

enum {
    MIB = 1024 * 1024,
    LINE_BYTES = 4 * MIB,
    SEEN_BYTES = 32 * MIB,
    FLEET_BYTES = 400 * MIB,
    SNAPSHOT_BYTES = 200, /* roughly what a snapshot or a rate takes outside the pool */
    MOST_PARTS = 4096,
    MOST_WORKLOADS = 16,
};

/* A node of whose snapshot some parts are still to come. */
typedef struct {
    const char *node;
    guint missing;
    CuPoolId states[]; /* by part, or NO_STATE */
} Pending;
#define NO_STATE G_MAXUINT

typedef struct {
    CuFleet *fleet;
    size_t memory;    /* what the fleet and the pending nodes take outside the pool */
    GHashTable *seen; /* the text of recent states, to their ids */
    size_t seen_memory;
    GHashTable *pending; /* by label, host and process */
    GHashTable *joined;  /* the id of a list of parts, to the id of their whole state */
    GString *spread;     /* the lines so far of a snapshot that jq or an editor spread over many */
    const char *source;
    bool names_source;
    GHashTable *first_sources; /* with several files: each host, to the file that it was first seen in */
    GHashTable *renamed;       /* hosts that are in several files, to their name in the first */
    guint64 line;
} Reader;

static const char *keep_text(const Reader *reader, const char *text) {
    return cu_pool_get(reader->fleet->pool, cu_pool_add_text(reader->fleet->pool, text), NULL);
}

static const char *name_with_source(const Reader *reader, const char *host, const char *source) {
    g_autofree char *name = g_strdup_printf("%s (%s)", host, source);
    return keep_text(reader, name);
}

/* A host that is in several files is told apart by them. Other names stay bare, so that they can be folded.
 */
static const char *name_node(Reader *reader, const char *host) {
    if (reader->names_source)
        return name_with_source(reader, host, reader->source);
    char *bare = (char *)keep_text(reader, host);
    if (!reader->first_sources)
        return bare;
    const char *first = g_hash_table_lookup(reader->first_sources, bare);
    if (!first)
        g_hash_table_insert(reader->first_sources, bare, (char *)reader->source);
    if (!first || first == reader->source)
        return bare;
    g_hash_table_insert(reader->renamed, bare, (char *)name_with_source(reader, host, first));
    return name_with_source(reader, host, reader->source);
}

static const char *final_name(const Reader *reader, const char *node) {
    const char *name = g_hash_table_lookup(reader->renamed, node);
    return name ? name : node;
}

static void rename_nodes(const Reader *reader) {
    CU_EACH (CuGroup *, group, reader->fleet->groups)
        for (guint i = 0; i < group->nodes->len; i++)
            group->nodes->pdata[i] = (char *)final_name(reader, group->nodes->pdata[i]);
    for (guint i = 0; i < reader->fleet->rates->len; i++) {
        CuRate *rate = &g_array_index(reader->fleet->rates, CuRate, i);
        rate->node = final_name(reader, rate->node);
    }
}

static const char *add_name_and_rates(Reader *reader, const char *label, json_t *head) {
    /* srun's labels are task numbers, and pdsh's are the names that the user gave. */
    const bool label_is_name = label[strspn(label, G_CSET_DIGITS)] != '\0';
    const char *host = label_is_name ? label : cu_json_get_text(head, "host");
    const char *node = name_node(reader, host);
    const char *workload = NULL;
    json_t *number = NULL;
    for (CuRateKind kind = 0; kind < CU_RATE_KINDS; kind++) {
        json_object_foreach(json_object_get(head, cu_rate_kinds[kind].key), workload, number) {
            const CuRate rate = {kind, node, keep_text(reader, workload), json_number_value(number), 0};
            g_array_append_val(reader->fleet->rates, rate);
            reader->memory += SNAPSHOT_BYTES;
        }
    }
    reader->memory += SNAPSHOT_BYTES;
    return node;
}

static CuPoolId join_parts(Reader *reader, const CuPoolId *parts, guint count) {
    CuPool *pool = reader->fleet->pool;
    void *key = GUINT_TO_POINTER(cu_pool_add(pool, parts, count * sizeof *parts));
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->joined, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_autoptr(json_t) state = json_object();
    for (guint i = 0; i < count; i++)
        cu_state_unpack(pool, parts[i], state);
    const CuPoolId whole = cu_state_pack(pool, state);
    g_hash_table_insert(reader->joined, key, GUINT_TO_POINTER(whole));
    return whole;
}

static void add_part(Reader *reader, const char *label, json_t *head, guint part, guint parts,
                     CuPoolId state) {
    g_autofree char *key = g_strdup_printf("%s %s %lld %u", label, cu_json_get_text(head, "host"),
                                           json_integer_value(json_object_get(head, "pid")), parts);
    Pending *pending = g_hash_table_lookup(reader->pending, key);
    if (!pending) {
        pending = g_malloc(sizeof *pending + parts * sizeof state);
        *pending = (Pending){add_name_and_rates(reader, label, head), parts};
        for (guint i = 0; i < parts; i++)
            pending->states[i] = NO_STATE;
        g_hash_table_insert(reader->pending, g_strdup(key), pending);
        reader->memory += strlen(key) + parts * sizeof state;
    }
    if (pending->states[part] == NO_STATE)
        pending->missing--;
    pending->states[part] = state;
    if (pending->missing == 0) {
        cu_fleet_add_node(reader->fleet, pending->node, join_parts(reader, pending->states, parts));
        g_hash_table_remove(reader->pending, key);
    }
}

static bool head_is_valid(const char *label, const json_t *head) {
    const char *host = cu_json_get_text(head, "host");
    for (CuRateKind kind = 0; kind < CU_RATE_KINDS; kind++)
        if (json_object_size(json_object_get(head, cu_rate_kinds[kind].key)) > MOST_WORKLOADS)
            return false;
    return host && MAX(strlen(host), strlen(label)) <= CU_STATE_LONGEST_TEXT;
}

/* TAIL is the snapshot's text from its state on. */
static void remember_state(Reader *reader, const char *tail, CuPoolId state) {
    reader->seen_memory += strlen(tail) + SNAPSHOT_BYTES;
    if (reader->seen_memory > SEEN_BYTES) {
        g_hash_table_remove_all(reader->seen);
        reader->seen_memory = 0;
    }
    g_hash_table_insert(reader->seen, g_strdup(tail), GUINT_TO_POINTER(state));
}

static bool ends_with_state(json_t *object) {
    return json_object_iter_next(object, json_object_iter_at(object, "state")) == NULL;
}

/* Most nodes have a state that was seen before, and then only the few bytes before it are parsed. Gives NULL,
   or what is wrong with the snapshot. */
static const char *read_snapshot(Reader *reader, const char *label, const char *text) {
    const char *tail = strstr(text, STATE_START);
    void *seen = NULL;
    const bool was_seen = tail && g_hash_table_lookup_extended(reader->seen, tail, NULL, &seen);
    g_autofree char *brief =
        was_seen ? g_strdup_printf("%.*s" STATE_START "{}}", (int)(tail - text), text) : NULL;
    g_autoptr(json_t) head = json_loads(was_seen ? brief : text, 0, NULL);
    const json_int_t format = json_integer_value(json_object_get(head, CU_SNAPSHOT_KEY));
    const json_int_t parts = MAX(json_integer_value(json_object_get(head, "parts")), 1);
    const json_int_t part = json_integer_value(json_object_get(head, "part"));
    if (format > CU_SNAPSHOT_FORMAT)
        return "this snapshot is from a newer cuenv";
    if (format != CU_SNAPSHOT_FORMAT || !head_is_valid(label, head) ||
        !cu_state_is_valid(json_object_get(head, "state")))
        return "this snapshot is cut short or changed";
    if (parts > MOST_PARTS || part < 0 || part >= parts)
        return "its part number is out of range";
    CuPoolId state = GPOINTER_TO_UINT(seen);
    if (!was_seen) {
        state = cu_state_pack(reader->fleet->pool, json_object_get(head, "state"));
        if (tail && ends_with_state(head))
            remember_state(reader, tail, state);
    }
    if (parts == 1)
        cu_fleet_add_node(reader->fleet, add_name_and_rates(reader, label, head), state);
    else
        add_part(reader, label, head, (guint)part, (guint)parts, state);
    return NULL;
}

static bool is_full(const Reader *reader) {
    return reader->memory + reader->fleet->pool->memory > FLEET_BYTES;
}

static void note_garbled(const Reader *reader, const char *why, const char *text) {
    cu_fleet_add_garbled(reader->fleet, "%s:%" G_GUINT64_FORMAT ": %s%.100s", reader->source, reader->line,
                         why, text);
}

/* A line has a label that srun or pdsh put there, or none, and then one snapshot or several parts. */
static void read_line(Reader *reader, const char *line) {
    const char *object = strstr(line, OBJECT_START);
    if (!object && *line == '{' && strstr(line, FORMAT_KEY)) /* another tool has reordered its keys */
        object = line;
    if (!object) {
        note_garbled(reader, "not a snapshot: ", line);
        return;
    }
    g_autofree char *label = g_strndup(line, MIN(strcspn(line, ":"), (size_t)(object - line)));
    while (object && !is_full(reader)) {
        const char *next = strstr(object + 1, OBJECT_START);
        g_autofree char *text =
            g_strchomp(g_strndup(object, next ? (size_t)(next - object) : strlen(object)));
        const char *why = read_snapshot(reader, label, text);
        if (why)
            note_garbled(reader, why, "");
        object = next;
    }
}

static void end_spread(Reader *reader) {
    if (reader->spread->len)
        read_line(reader, reader->spread->str);
    g_string_truncate(reader->spread, 0);
}

/* A spread snapshot starts with a lone brace, and ends with a line that starts with one. */
static void take_line(Reader *reader, char *line) {
    const bool closes = *line == '}';
    const bool opens = g_str_equal(g_strstrip(line), "{");
    if (opens || (reader->spread->len && strstr(line, OBJECT_START)))
        end_spread(reader);
    if (opens || reader->spread->len)
        g_string_append(reader->spread, line);
    else if (*line)
        read_line(reader, line);
    if (closes || reader->spread->len > LINE_BYTES)
        end_spread(reader);
}

static bool read_stream(Reader *reader, FILE *stream, GError **error) {
    g_autofree char *line = g_malloc(LINE_BYTES);
    /* Only a line that fills the buffer overwrites this. Its length would not tell, since it may hold NULs.
     */
    line[LINE_BYTES - 1] = '.';
    for (reader->line = 0; !is_full(reader) && fgets_unlocked(line, LINE_BYTES, stream);) {
        reader->line++;
        if (line[LINE_BYTES - 1] == '\0') {
            note_garbled(reader, "the line is longer than the limit of 4 MiB, so the rest was not read", "");
            break;
        }
        take_line(reader, cu_text_skip_byte_order_mark(line));
    }
    end_spread(reader);
    /* A node whose command failed must not pass for one that agrees. */
    if (reader->line == 0)
        cu_fleet_add_garbled(reader->fleet, "%s is empty", reader->source);
    if (is_full(reader))
        return cu_fail(error,
                       "%s:%" G_GUINT64_FORMAT
                       ": the snapshots need more than the limit of %d MiB. Compare fewer at a time.",
                       reader->source, reader->line, FLEET_BYTES / MIB);
    if (ferror(stream))
        return cu_fail_errno(error, "cannot read %s", reader->source);
    return true;
}

static bool read_files(Reader *reader, const GPtrArray *paths, GError **error) {
    CU_EACH (const char *, path, paths) {
        const bool is_input = g_str_equal(path, "-");
        reader->source = is_input ? "standard input" : path;
        reader->names_source = !is_input && paths->len == 2;
        FILE *stream = is_input ? stdin : fopen(path, "re");
        if (!stream)
            return cu_fail_errno(error, "cannot read %s", path);
        const bool was_read = read_stream(reader, stream, error);
        if (!is_input)
            fclose(stream);
        if (!was_read)
            return false;
    }
    return true;
}

CuFleet *cu_fleet_load(const GPtrArray *paths, GError **error) {
    g_autoptr(CuFleet) fleet = cu_fleet_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) pending = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) spread = g_string_new(NULL);
    g_autoptr(GHashTable) first_sources = paths->len > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    Reader reader = {.fleet = fleet,
                     .seen = seen,
                     .pending = pending,
                     .joined = joined,
                     .spread = spread,
                     .first_sources = first_sources,
                     .renamed = renamed};
    if (!read_files(&reader, paths, error))
        return NULL;
    GHashTableIter unfinished;
    g_hash_table_iter_init(&unfinished, pending);
    for (void *node = NULL; g_hash_table_iter_next(&unfinished, NULL, &node);)
        cu_fleet_add_garbled(fleet, "%s: part of its snapshot is missing", ((const Pending *)node)->node);
    rename_nodes(&reader);
    cu_fleet_finish(fleet);
    return g_steal_pointer(&fleet);
}
