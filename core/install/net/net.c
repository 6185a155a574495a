#include "core/install/net/net.h"

#include "core/base/files.h"
#include "core/base/host_data.h"
#include "core/base/text.h"
#include "core/base/url.h"

#include <curl/curl.h>
#include <string.h>

enum {
    BATCH_BYTES = 256 * 1024,
    BODY_BYTES = 32 * 1024 * 1024,
    STALL_SECONDS = 30,
    OPTIONAL_STALL_SECONDS = 5,
    REDIRECTS = 10,
    RETRIES = 5,
    RETRIES_TO_CONNECT = 2,
    FIRST_PAUSE_MILLISECONDS = 250,
    LONGEST_PAUSE_SECONDS = 60,
};

enum {
    HTTP_OK = 200,
    HTTP_PARTIAL = 206,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404
};
enum {
    HTTP_TIMEOUT = 408,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY = 429,
    HTTP_SERVER_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501
};

struct CuNet {
    GHashTable *secrets; /* a public address to the one that the user gave */
    GHashTable *proxies; /* a destination to its proxy */
    GAsyncQueue *idle;   /* handles, which keep their connections */
    char *ca_file;
    char *system_ca; /* for when no file was chosen; may be NULL */
    char *netrc;
    long stall_seconds;
    gint stopped;
};

typedef struct {
    CuNet *net;
    CURL *curl;
    const char *url;
    CuSink sink; /* NULL to ask for the size only */
    void *data;
    gint64 offset; /* of the next byte that the sink needs */
    gint64 skip;   /* bytes to drop because the server ignored Range; -1 before the body */
    CuRange *range;
    bool is_probe;
    GString *batch;
    gint64 size;
    GError *error; /* one that no retry can cure */
    char message[CURL_ERROR_SIZE];
} Transfer;

CuNet *cu_net_new(const CuContext *context, const char *ca_file) {
    static const char *const ca_variables[] = {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"};
    const char *stall = cu_context_get(context, "CUENV_STALL_SECONDS");
    const long stall_seconds = stall ? strtol(stall, NULL, 10) : 0;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    CuNet *net = g_new0(CuNet, 1);
    net->secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    net->proxies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    net->idle = g_async_queue_new_full(curl_easy_cleanup);
    net->ca_file = ca_file ? cu_context_expand(context, ca_file) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ca_variables); i++)
        cu_net_suggest_ca(net, cu_context_get(context, ca_variables[i]));
    net->system_ca = cu_host_certificates(context);
    const char *netrc = cu_context_get(context, "NETRC");
    net->netrc = netrc ? g_strdup(netrc) : cu_path(context->home, ".netrc");
    net->stall_seconds = stall_seconds > 0 ? stall_seconds : STALL_SECONDS;
    return net;
}

void cu_net_free(CuNet *net) {
    g_hash_table_unref(net->secrets);
    g_hash_table_unref(net->proxies);
    g_async_queue_unref(net->idle);
    g_free(net->ca_file);
    g_free(net->system_ca);
    g_free(net->netrc);
    g_free(net);
    curl_global_cleanup();
}

char *cu_net_add_login(CuNet *net, const char *address) {
    char *shown = cu_url_public(address);
    const bool has_secret = !g_str_equal(shown, address);
    while (g_str_has_suffix(shown, "/") && !g_str_has_suffix(shown, ":///"))
        shown[strlen(shown) - 1] = '\0';
    if (has_secret)
        g_hash_table_insert(net->secrets, g_strdup(shown), cu_url_escape_login(address));
    return shown;
}

void cu_net_suggest_ca(CuNet *net, const char *path) {
    if (!net->ca_file && path && cu_is_file(path))
        net->ca_file = g_strdup(path);
}

void cu_net_set_proxy(CuNet *net, const char *destination, const char *proxy) {
    g_hash_table_insert(net->proxies, g_strdup(destination), cu_url_escape_login(proxy));
}

/* NULL leaves the choice to libcurl, which reads the environment. */
static const char *find_proxy(const CuNet *net, const char *url) {
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, &scheme, &host, NULL, NULL))
        return NULL;
    g_autofree char *server = g_strconcat(scheme, "://", host, NULL);
    const char *const destinations[] = {server, scheme, "all"};
    for (size_t i = 0; i < G_N_ELEMENTS(destinations); i++)
        if (g_hash_table_contains(net->proxies, destinations[i]))
            return g_hash_table_lookup(net->proxies, destinations[i]);
    return NULL;
}

void cu_net_set_stopped(CuNet *net, bool stopped) {
    g_atomic_int_set(&net->stopped, stopped);
}

static char *with_credentials(const CuNet *net, const char *url) {
    GHashTableIter entries;
    void *shown = NULL;
    void *secret = NULL;
    g_hash_table_iter_init(&entries, net->secrets);
    while (g_hash_table_iter_next(&entries, &shown, &secret)) {
        if (!cu_path_is_inside(url, shown))
            continue;
        const char *query = strchrnul(secret, '?');
        g_autofree char *folder = g_strndup(secret, (size_t)(query - (const char *)secret));
        g_autofree char *file = g_build_path("/", folder, url + strlen(shown), NULL);
        return g_strconcat(file, query, NULL);
    }
    return g_strdup(url);
}

static long status_of(const Transfer *transfer) {
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* libcurl hands over 16 KiB at a time. Writing each piece would cost more than receiving it. */
static bool deliver(Transfer *transfer) {
    GString *batch = transfer->batch;
    if (batch->len && !transfer->error)
        transfer->sink(batch->str, batch->len, transfer->data, &transfer->error);
    transfer->offset += (gint64)batch->len;
    g_string_truncate(batch, 0);
    return !transfer->error;
}

static size_t on_body(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data) {
    Transfer *transfer = data;
    if (!transfer->sink)
        return count;
    if (transfer->skip < 0) {
        transfer->skip = status_of(transfer) == HTTP_OK ? transfer->offset : 0;
        transfer->range->is_honoured = status_of(transfer) == HTTP_PARTIAL;
    }
    if (transfer->range->is_optional && !transfer->range->is_honoured)
        return 0;
    const size_t dropped = (size_t)MIN(transfer->skip, (gint64)count);
    transfer->skip -= (gint64)dropped;
    g_string_append_len(transfer->batch, bytes + dropped, (gssize)(count - dropped));
    return transfer->batch->len < BATCH_BYTES || deliver(transfer) ? count : 0;
}

/* Called whenever the socket has run dry, so no byte waits in memory, where a kill would lose it. */
static int on_pause(void *data, curl_off_t a G_GNUC_UNUSED, curl_off_t b G_GNUC_UNUSED,
                    curl_off_t c G_GNUC_UNUSED, curl_off_t d G_GNUC_UNUSED) {
    Transfer *transfer = data;
    return !deliver(transfer) || g_atomic_int_get(&transfer->net->stopped);
}

/* Judged hop by hop: CURLOPT_REDIR_PROTOCOLS cannot both allow http to http and refuse a later step down. */
static size_t on_header(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data) {
    static const char name[] = "location:";
    Transfer *transfer = data;
    if (count <= strlen(name) || g_ascii_strncasecmp(bytes, name, strlen(name)) != 0)
        return count;
    g_autofree char *target = g_strstrip(g_strndup(bytes + strlen(name), count - strlen(name)));
    const char *current = NULL;
    curl_easy_getinfo(transfer->curl, CURLINFO_EFFECTIVE_URL, &current);
    const char *scheme = g_uri_peek_scheme(target);
    if (!scheme || g_str_equal(scheme, "https") ||
        (g_str_equal(scheme, "http") && g_strcmp0(g_uri_peek_scheme(current), "http") == 0))
        return count;
    cu_error_set(&transfer->error, "cannot fetch %s: it redirects from %s to %s, which is not safe",
                 transfer->url, g_uri_peek_scheme(current), scheme);
    return 0;
}

static void configure(Transfer *transfer) {
    CURL *curl = transfer->curl;
    const CuNet *net = transfer->net;
    g_autofree char *address = with_credentials(net, transfer->url);
    curl_easy_setopt(curl, CURLOPT_URL, address);
    curl_easy_setopt(curl, CURLOPT_PROXY, find_proxy(net, transfer->url));
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "cuenv/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)!transfer->sink);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    curl_easy_setopt(curl, CURLOPT_NETRC_FILE, net->netrc);
    const char *certificates = net->ca_file ? net->ca_file : net->system_ca;
    if (certificates) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, certificates);
    }
    const long stall_seconds = transfer->range->is_optional ? OPTIONAL_STALL_SECONDS : net->stall_seconds;
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)BATCH_BYTES);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->message);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_pause);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static CURLcode attempt(Transfer *transfer) {
    const gint64 end = transfer->range->end;
    g_autoptr(GString) range = g_string_new(NULL);
    g_string_printf(range, "%" G_GINT64_FORMAT "-", transfer->offset);
    if (end > transfer->offset)
        g_string_append_printf(range, "%" G_GINT64_FORMAT, end - 1);
    curl_easy_setopt(transfer->curl, CURLOPT_RANGE, transfer->offset || end ? range->str : NULL);
    transfer->skip = -1;
    const CURLcode code = curl_easy_perform(transfer->curl);
    deliver(transfer);
    return code;
}

static int retries_for(const Transfer *transfer, CURLcode code) {
    const long status = status_of(transfer);
    if (transfer->range->is_optional)
        return 0;
    switch (code) {
    case CURLE_HTTP_RETURNED_ERROR:
        if (transfer->is_probe || status == HTTP_NOT_IMPLEMENTED)
            return 0;
        return status == HTTP_TIMEOUT || status == HTTP_TOO_MANY || status >= HTTP_SERVER_ERROR ? RETRIES : 0;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return RETRIES_TO_CONNECT;
    case CURLE_OPERATION_TIMEDOUT:
        return status ? RETRIES : RETRIES_TO_CONNECT;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return RETRIES;
    default:
        return 0;
    }
}

static void back_off(const Transfer *transfer, int failures) {
    curl_off_t asked = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &asked);
    const gint64 pause = MAX(CLAMP(asked, 0, LONGEST_PAUSE_SECONDS) * G_TIME_SPAN_SECOND,
                             (FIRST_PAUSE_MILLISECONDS << failures) * G_TIME_SPAN_MILLISECOND);
    const gint64 end = g_get_monotonic_time() + pause;
    while (g_get_monotonic_time() < end && !g_atomic_int_get(&transfer->net->stopped))
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
}

static void set_error(Transfer *transfer, CURLcode code) {
    const long status = code == CURLE_HTTP_RETURNED_ERROR ? status_of(transfer) : 0;
    CuNetError kind = status ? CU_NET_REFUSED : CU_NET_FAILED;
    if (status == HTTP_NOT_FOUND || status == HTTP_FORBIDDEN || code == CURLE_FILE_COULDNT_READ_FILE)
        kind = CU_NET_MISSING;
    const char *detail = *transfer->message ? transfer->message : curl_easy_strerror(code);
    g_autofree char *cause =
        status ? g_strdup_printf("the server answered HTTP %ld", status) : cu_url_public(detail);
    const char *advice = "";
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        advice = ". If it needs a login, put that in ~/.netrc";
    else if (code == CURLE_PEER_FAILED_VERIFICATION)
        advice = ". To trust a company's own authority: cuenv set ca_file FILE";
    g_set_error(&transfer->error, CU_NET_ERROR, kind, "cannot fetch %s: %s%s", transfer->url, cause, advice);
}

/* Only attempts in a row that bring nothing count against the limit. */
static void attempt_with_retries(Transfer *transfer) {
    for (int failures = 0;; failures++) {
        const gint64 before = transfer->offset;
        const CURLcode code = attempt(transfer);
        /* A range past the end only means that there is no more. */
        if (code == CURLE_OK || transfer->error || status_of(transfer) == HTTP_BAD_RANGE)
            return;
        if (transfer->offset > before)
            failures = 0;
        if (failures >= retries_for(transfer, code) || g_atomic_int_get(&transfer->net->stopped)) {
            set_error(transfer, code);
            return;
        }
        if (transfer->offset == before)
            back_off(transfer, failures);
    }
}

static bool perform(Transfer *transfer, GError **error) {
    static const char *const schemes[] = {"https", "http", "file", NULL};
    const char *scheme = g_uri_peek_scheme(transfer->url);
    if (!scheme || !g_strv_contains(schemes, scheme))
        return cu_fail(error, "cannot fetch %s: an address starts with https://, http:// or file://",
                       transfer->url);
    transfer->batch = g_string_new(NULL);
    transfer->curl = g_async_queue_try_pop(transfer->net->idle);
    if (!transfer->curl)
        transfer->curl = curl_easy_init();
    configure(transfer);
    attempt_with_retries(transfer);
    curl_off_t size = -1;
    curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    transfer->size = size;
    g_string_free(transfer->batch, TRUE);
    curl_easy_reset(transfer->curl);
    g_async_queue_push(transfer->net->idle, transfer->curl);
    if (!transfer->error)
        return true;
    g_propagate_error(error, transfer->error);
    return false;
}

bool cu_net_stream_range(CuNet *net, const char *url, CuRange *range, CuSink sink, void *data,
                         GError **error) {
    Transfer transfer = {
        .net = net, .url = url, .sink = sink, .data = data, .offset = range->start, .range = range};
    return perform(&transfer, error);
}

bool cu_net_stream(CuNet *net, const char *url, CuSink sink, void *data, GError **error) {
    return cu_net_stream_range(net, url, &(CuRange){0}, sink, data, error);
}

typedef struct {
    const char *url;
    GString *text;
} Body;

static bool collect(const char *bytes, size_t count, void *data, GError **error) {
    const Body *body = data;
    g_string_append_len(body->text, bytes, (gssize)count);
    return body->text->len <= BODY_BYTES ||
           cu_fail(error, "%s is larger than the limit of 32 MiB", body->url);
}

static GString *get(CuNet *net, const char *url, bool is_probe, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    Transfer transfer = {.net = net,
                         .url = url,
                         .sink = collect,
                         .data = &(Body){url, text},
                         .range = &(CuRange){0},
                         .is_probe = is_probe};
    return perform(&transfer, error) ? g_steal_pointer(&text) : NULL;
}

GString *cu_net_get(CuNet *net, const char *url, GError **error) {
    return get(net, url, false, error);
}

GString *cu_net_probe(CuNet *net, const char *url, GError **error) {
    return get(net, url, true, error);
}

bool cu_net_was_refused(const GError *error) {
    return g_error_matches(error, CU_NET_ERROR, CU_NET_MISSING) ||
           g_error_matches(error, CU_NET_ERROR, CU_NET_REFUSED);
}

gint64 cu_net_size(CuNet *net, const char *url, GError **error) {
    Transfer transfer = {.net = net, .url = url, .range = &(CuRange){0}};
    if (!perform(&transfer, error))
        return -1;
    if (transfer.size < 0)
        cu_error_set(error, "cannot fetch %s: the server does not say how large it is", url);
    return transfer.size;
}

bool cu_net_is_page(const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!g_ascii_isspace(bytes[i]) && !strchr("\xef\xbb\xbf", bytes[i]))
            return bytes[i] == '<';
    return false;
}
