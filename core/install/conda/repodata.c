#include "core/install/conda/repodata.h"

#include "core/base/url.h"
#include "core/install/conda/zstream.h"

#include <string.h>

enum { KEY_BYTES = 512, RECORD_BYTES = 1024 * 1024, MOST_RECORDS = 100000 };
static const gint64 largest_index = G_GINT64_CONSTANT(16) << 30;

struct CuRepodata {
    CuNameTest keeps;
    GString *window; /* the text not yet searched, after enough of what was to hold a key */
    size_t searched;
    gint64 total;
    guint opened;  /* objects */
    guint closers; /* closing braces since the last opening one */
    char last;     /* the last character that is not a space */
    json_t *files;
    json_t *info;
};

CuRepodata *cu_repodata_new(CuNameTest keeps) {
    CuRepodata *repodata = g_new0(CuRepodata, 1);
    repodata->keeps = keeps;
    repodata->window = g_string_new(NULL);
    repodata->files = json_object();
    return repodata;
}

void cu_repodata_free(CuRepodata *repodata) {
    g_string_free(repodata->window, TRUE);
    json_decref(repodata->files);
    json_decref(repodata->info);
    g_free(repodata);
}

/* Steps back over spaces and then MARK, or gives NULL. */
static const char *back_over(const char *start, const char *at, char mark) {
    while (at && at > start && g_ascii_isspace(at[-1]))
        at--;
    return at && at > start && at[-1] == mark ? at - 1 : NULL;
}

/* The key of the object that opens at BRACE. A brace inside a string has none, since a quote there would be
   escaped. So the text between braces need not be read at all. */
static bool read_key(const char *start, const char *brace, char key[KEY_BYTES]) {
    const char *end = back_over(start, back_over(start, brace, ':'), '"');
    const char *quote = end ? memrchr(start, '"', (size_t)(end - start)) : NULL;
    if (!quote || end - quote >= KEY_BYTES)
        return false;
    *(char *)mempcpy(key, quote + 1, (size_t)(end - quote - 1)) = '\0';
    return true;
}

static bool is_wanted(const CuRepodata *repodata, const char *key) {
    return g_str_equal(key, "info") ||
           (repodata->keeps(key) && (g_str_has_suffix(key, ".conda") || g_str_has_suffix(key, ".tar.bz2")));
}

/* False if the object is not whole yet. */
static bool take_object(CuRepodata *repodata, const char *key, const char *brace, const char *end) {
    json_t *object = json_loadb(brace, (size_t)MIN(end - brace, RECORD_BYTES), JSON_DISABLE_EOF_CHECK, NULL);
    if (object && g_str_equal(key, "info")) {
        json_decref(repodata->info);
        repodata->info = object;
    } else if (object) {
        json_object_set_new(repodata->files, key, object);
    }
    return object != NULL;
}

static const char *search(CuRepodata *repodata) {
    const char *start = repodata->window->str;
    const char *end = start + repodata->window->len;
    char key[KEY_BYTES];
    for (const char *at = start + repodata->searched; (at = memchr(at, '{', (size_t)(end - at))); at++) {
        if (read_key(start, at, key) && is_wanted(repodata, key) && !take_object(repodata, key, at, end))
            return at;
        repodata->opened++;
    }
    return end;
}

static void note_ending(CuRepodata *repodata, const char *bytes, size_t count) {
    const char *brace = memrchr(bytes, '{', count);
    if (brace)
        repodata->closers = 0;
    for (const char *at = brace ? brace : bytes; at < bytes + count; at++) {
        repodata->closers += *at == '}';
        if (!g_ascii_isspace(*at))
            repodata->last = *at;
    }
}

bool cu_repodata_feed(const char *bytes, size_t count, void *data, GError **error) {
    CuRepodata *repodata = data;
    GString *window = repodata->window;
    if (!repodata->last && cu_net_is_page(bytes, count))
        return cu_fail(error, CU_NET_PAGE_CAUSE);
    note_ending(repodata, bytes, count);
    g_string_append_len(window, bytes, (gssize)count);
    const size_t searched = (size_t)(search(repodata) - window->str);
    repodata->searched = MIN(searched, 2 * KEY_BYTES);
    g_string_erase(window, 0, (gssize)(searched - repodata->searched));
    repodata->total += (gint64)count;
    if (window->len - repodata->searched > RECORD_BYTES)
        return cu_fail(error, "one of its records is not valid JSON");
    return (repodata->total <= largest_index && json_object_size(repodata->files) <= MOST_RECORDS) ||
           cu_fail(error, "it is past the limit of 16 GiB or 100,000 CUDA packages");
}

char *cu_repodata_folder(const char *url, const char *base) {
    g_autofree char *folder = g_build_path("/", base && *base ? base : ".", "/", NULL);
    char *resolved = cu_url_resolve(url, folder);
    return resolved ? resolved : g_strndup(url, (size_t)(strrchr(url, '/') + 1 - url));
}

void cu_repodata_locate(json_t *records, json_t *files, const char *url, const char *base) {
    g_autofree char *folder = cu_repodata_folder(url, base);
    const char *name = NULL;
    json_t *record = NULL;
    json_object_foreach(files, name, record) {
        g_autofree char *address = g_strconcat(folder, name, NULL);
        json_object_set(records, address, record);
    }
}

json_t *cu_repodata_finish(CuRepodata *repodata, const char *url, GError **error) {
    /* Text that stops after a record has closed only that. An empty file is a valid index. */
    const bool is_closed = repodata->last == '}' && repodata->closers >= MIN(repodata->opened, 2);
    if (repodata->window->len > repodata->searched || (repodata->last && (!is_closed || !repodata->opened))) {
        cu_error_set(error, "it is truncated, or is not JSON");
        return NULL;
    }
    json_t *records = json_object();
    cu_repodata_locate(records, repodata->files, url, cu_json_get_text(repodata->info, "base_url"));
    return records;
}

json_t *cu_repodata_fetch(CuNet *net, const char *url, CuNameTest keeps, GError **error) {
    g_autoptr(CuRepodata) repodata = cu_repodata_new(keeps);
    g_autoptr(CuZstream) stream = cu_zstream_new(cu_repodata_feed, repodata);
    const bool fetched =
        g_str_has_suffix(url, ".zst")
            ? cu_net_stream(net, url, cu_zstream_feed, stream, error) && cu_zstream_finish(stream, error)
            : cu_net_stream(net, url, cu_repodata_feed, repodata, error);
    json_t *records = fetched ? cu_repodata_finish(repodata, url, error) : NULL;
    if (!records && error && (*error)->domain != CU_NET_ERROR)
        g_prefix_error(error, "cannot read the index %s: ", url);
    return records;
}
