#include "core/install/unpack/download.h"

#include "core/base/files.h"
#include "core/install/net/digest.h"
#include "core/install/unpack/pieces.h"
#include "core/install/unpack/writer.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 * 1024,
    /* One connection that is this fast gets no help, since unpacking could not keep up with several. */
    FAST_BYTES_PER_MICROSECOND = 64,
    MICROSECONDS_TO_JUDGE = 50000,
};

struct CuDownload {
    CuPackage *package;
    char *path;
    bool local;
    CuFd fd;
    bool resumed;
    bool wrong; /* the bytes are not the package's */
    bool refuses_ranges;

    GMutex hashing; /* for these four; taken before the other mutex */
    CuDigest *whole;
    CuDigest *published; /* for a package with a checksum in place of its sha256 */
    gint64 hashed;
    bool is_page;

    GMutex mutex; /* for the rest */
    GCond changed;
    CuPieces *pieces;
    gint64 started;   /* the time of the first request */
    gint64 own_bytes; /* that its own connection has brought since */
    bool is_shared;   /* helpers may take pieces */
    bool is_closed;   /* its own connection has ended, and they are to stop */
    guint helpers;
    gint64 readable;
    bool finished;
    GError *error;
};

CuDownload *cu_download_new(CuPackage *package, const char *path, bool local) {
    CuDownload *download = g_new(CuDownload, 1);
    *download = (CuDownload){.package = package, .path = g_strdup(path), .local = local, .fd = -1};
    g_mutex_init(&download->hashing);
    g_mutex_init(&download->mutex);
    g_cond_init(&download->changed);
    return download;
}

void cu_download_free(CuDownload *download) {
    cu_fd_clear(&download->fd);
    EVP_MD_CTX_free(download->whole);
    EVP_MD_CTX_free(download->published);
    g_clear_pointer(&download->pieces, cu_pieces_free);
    g_mutex_clear(&download->hashing);
    g_mutex_clear(&download->mutex);
    g_cond_clear(&download->changed);
    g_clear_error(&download->error);
    g_free(download->path);
    g_free(download);
}

static const char *origin(const CuDownload *download) {
    return download->local ? download->path : download->package->url;
}

static void accept_bytes(CuDownload *download, const char *bytes, size_t count) {
    const size_t uncovered =
        (size_t)CLAMP(download->package->checksum_start - download->hashed, 0, (gint64)count);
    if (download->hashed == 0)
        download->is_page = cu_net_is_page(bytes, count);
    cu_digest_add(download->whole, bytes, count);
    if (download->published)
        cu_digest_add(download->published, bytes + uncovered, count - uncovered);
    download->hashed += (gint64)count;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    download->readable = download->hashed;
    g_cond_broadcast(&download->changed);
}

static bool refuse(CuDownload *download, const char *cause, GError **error) {
    download->wrong = true;
    g_set_error(error, CU_NET_ERROR, CU_NET_WRONG_FILE, "%s is not the file that was published: %s",
                origin(download), download->is_page ? CU_NET_PAGE_CAUSE : cause);
    return false;
}

static gint64 leading_bytes(CuDownload *download) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    return cu_pieces_leading(download->pieces);
}

/* Hashes the file up to END, or to its own end if that comes first. */
static bool hash_from_file(CuDownload *download, gint64 end, GError **error) {
    g_autofree char *bytes = download->hashed < end ? g_malloc(READ_BYTES) : NULL;
    while (download->hashed < end) {
        const ssize_t count =
            pread(download->fd, bytes, (size_t)MIN(end - download->hashed, READ_BYTES), download->hashed);
        if (count <= 0)
            return count == 0 || cu_fail_errno(error, "cannot read %s", download->path);
        accept_bytes(download, bytes, (size_t)count);
    }
    return true;
}

/* One request for a piece. A helper's range is the optional one. */
typedef struct {
    CuDownload *download;
    CuRange range;
    gint64 offset; /* of the next byte */
} Request;

/* Gives whether the download still goes on. */
static bool note_arrival(const Request *request, gint64 start) {
    CuDownload *download = request->download;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    cu_pieces_add(download->pieces, start, request->offset);
    if (!request->range.is_optional) {
        download->own_bytes += request->offset - start;
        download->is_shared = request->range.is_honoured && request->range.end;
    }
    return !download->is_closed;
}

static bool on_bytes(const char *bytes, size_t count, void *data, GError **error) {
    Request *request = data;
    CuDownload *download = request->download;
    const gint64 start = request->offset;
    const gint64 end = request->offset += (gint64)count;
    if (request->range.is_optional && end > download->package->size)
        return cu_fail(error, "the server sent more than the range");
    if (end > download->package->size) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->hashing);
        download->is_page |= start == 0 && cu_net_is_page(bytes, count);
        return refuse(download, "it is longer than its stated size", error);
    }
    if (!cu_write_at(download->fd, bytes, count, start))
        return cu_fail_errno(error, "cannot write %s", download->path);
    if (!note_arrival(request, start))
        return cu_fail(error, "the download was stopped");
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->hashing);
    if (start == download->hashed)
        accept_bytes(download, bytes, count);
    return hash_from_file(download, leading_bytes(download), error);
}

static bool take_what_is_there(CuDownload *download, GError **error) {
    struct stat status;
    download->fd = download->local ? cu_file_open(download->path, &status, NULL)
                                   : open(download->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (download->fd < 0)
        return cu_fail_errno(error, "cannot open %s", download->path);
    if (download->local)
        return hash_from_file(download, download->package->size + READ_BYTES, error);
    CuPieces *pieces = cu_pieces_load(download->fd, download->package->size);
    download->resumed = cu_pieces_total(pieces) > 0;
    g_mutex_lock(&download->mutex);
    download->pieces = pieces;
    g_mutex_unlock(&download->mutex);
    return hash_from_file(download, leading_bytes(download), error);
}

static bool check(CuDownload *download, GError **error) {
    CuPackage *package = download->package;
    g_autofree char *sha256 = cu_digest_finish(download->whole);
    g_autofree char *found = download->published ? cu_digest_finish(download->published) : g_strdup(sha256);
    const char *expected = package->sha256 ? package->sha256 : package->checksum;
    g_autofree char *cause = NULL;
    if (download->hashed != package->size)
        cause = g_strdup_printf("it has %" G_GINT64_FORMAT " bytes instead of %" G_GINT64_FORMAT,
                                download->hashed, package->size);
    else if (expected && g_ascii_strcasecmp(found, expected) != 0)
        cause = g_strdup_printf("its %s hash is %s instead of %s",
                                strlen(found) == strlen(sha256) ? "SHA-256" : "MD5", found, expected);
    if (cause)
        return refuse(download, cause, error);
    if (!package->sha256)
        package->sha256 = g_steal_pointer(&sha256);
    return true;
}

static bool stream(Request *request, CuNet *net, GError **error) {
    CuDownload *download = request->download;
    request->offset = request->range.start;
    /* An open end shows a file that is too long. */
    if (request->range.end == download->package->size)
        request->range.end = 0;
    const bool done =
        cu_net_stream_range(net, download->package->url, &request->range, on_bytes, request, error);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    cu_pieces_release(download->pieces, request->range.start);
    download->helpers -= request->range.is_optional;
    g_cond_broadcast(&download->changed);
    return done;
}

/* With no piece left, it waits for the helpers, since one may give its piece back. */
static bool claim_own(CuDownload *download, CuRange *range) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    if (!download->started)
        download->started = g_get_monotonic_time();
    while (!cu_pieces_claim(download->pieces, &range->start, &range->end)) {
        if (!download->helpers)
            return false;
        g_cond_wait(&download->changed, &download->mutex);
    }
    if (download->refuses_ranges)
        range->end = 0;
    return true;
}

/* A server that states no length ends a dropped connection just as it does a whole file, so this goes on for
   as long as requests bring anything. */
static bool take_pieces(CuDownload *download, CuNet *net, GError **error) {
    for (Request request = {download, {0}, 0}; claim_own(download, &request.range);) {
        g_autoptr(GError) failure = NULL;
        const bool done = stream(&request, net, &failure);
        const bool brought_nothing = request.offset == request.range.start;
        if (brought_nothing && request.range.end && (done || cu_net_was_refused(failure))) {
            download->refuses_ranges = true;
            continue;
        }
        if (!done) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (brought_nothing || (request.range.start == 0 && download->is_page))
            break;
    }
    return true;
}

static bool take_the_rest(CuDownload *download, CuNet *net, GError **error) {
    const bool done = take_pieces(download, net, error);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    download->is_closed = true;
    while (download->helpers)
        g_cond_wait(&download->changed, &download->mutex);
    if (!done || download->readable < download->package->size)
        return done;
    return cu_pieces_drop_map(download->pieces) || cu_fail_errno(error, "cannot write %s", download->path);
}

static bool claim_for_helper(CuDownload *download, CuRange *range) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    const gint64 elapsed = g_get_monotonic_time() - download->started;
    const bool is_slow =
        elapsed > MICROSECONDS_TO_JUDGE && download->own_bytes < elapsed * FAST_BYTES_PER_MICROSECOND;
    if (!download->is_shared || download->is_closed || !is_slow || !cu_pieces_start_map(download->pieces) ||
        !cu_pieces_claim(download->pieces, &range->start, &range->end))
        return false;
    download->helpers++;
    return true;
}

CuHelp cu_download_help(CuDownload *download, CuNet *net) {
    Request request = {download, {.is_optional = true}, 0};
    if (!claim_for_helper(download, &request.range))
        return CU_HELP_NOT_NEEDED;
    g_autoptr(GError) ignored = NULL;
    return stream(&request, net, &ignored) && request.offset > request.range.start ? CU_HELP_GIVEN
                                                                                   : CU_HELP_REFUSED;
}

static bool fetch(CuDownload *download, CuNet *net, GError **error) {
    const CuPackage *package = download->package;
    download->whole = cu_digest_new();
    if (!package->sha256 && package->checksum &&
        !(download->published = cu_digest_new_like(package->checksum)))
        return cu_fail(error, "cannot check %s: this system does not allow MD5", origin(download));
    if (!download->local && !strchr(package->url, '/'))
        return cu_fail(error, "%s came from a file, not a server: name its folder with --archives",
                       package->url);
    return take_what_is_there(download, error) && (download->local || take_the_rest(download, net, error)) &&
           check(download, error);
}

static void finish(CuDownload *download, GError *error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    download->error = error;
    download->finished = true;
    g_cond_broadcast(&download->changed);
}

void cu_download_run(CuDownload *download, CuNet *net) {
    GError *error = NULL;
    if (!fetch(download, net, &error) && !download->local &&
        (download->wrong || cu_download_bytes(download) == 0))
        unlink(download->path);
    finish(download, error);
}

void cu_download_abandon(CuDownload *download) {
    finish(download, g_error_new_literal(CU_ERROR, 0, "the download was stopped"));
}

gssize cu_download_read(CuDownload *download, gint64 offset, void *bytes, size_t count) {
    g_mutex_lock(&download->mutex);
    while (download->readable <= offset && !download->finished)
        g_cond_wait(&download->changed, &download->mutex);
    const gint64 ready = download->error ? -1 : CLAMP(download->readable - offset, 0, (gint64)count);
    g_mutex_unlock(&download->mutex);
    return ready > 0 ? pread(download->fd, bytes, (size_t)ready, offset) : ready;
}

bool cu_download_wait(CuDownload *download, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    while (!download->finished)
        g_cond_wait(&download->changed, &download->mutex);
    if (download->error)
        g_propagate_error(error, g_error_copy(download->error));
    return !download->error;
}

gint64 cu_download_bytes(CuDownload *download) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&download->mutex);
    return download->pieces ? cu_pieces_total(download->pieces) : download->readable;
}

bool cu_download_was_stale(const CuDownload *download) {
    return download->wrong && download->resumed;
}

void cu_download_discard(CuDownload *download) {
    if (!download->local)
        unlink(download->path);
    cu_fd_clear(&download->fd);
}
