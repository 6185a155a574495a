#include "core/install/unpack/download.h"

#include "core/base/files.h"
#include "core/install/net/digest.h"

#include <fcntl.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024 };

struct CuDownload {
    CuPackage *package;
    char *path;
    bool local;
    CuFd fd;
    CuDigest *whole;
    CuDigest *published; /* for a package with a checksum in place of its sha256 */
    gint64 hashed;
    bool resumed;
    bool is_page;
    bool wrong; /* the bytes are not the package's */

    GMutex mutex; /* for the rest */
    GCond changed;
    gint64 readable;
    bool finished;
    GError *error;
};

bool cu_write_at(int fd, const void *bytes, size_t count, gint64 offset) {
    for (size_t done = 0; done < count;) {
        const ssize_t written = pwrite(fd, (const char *)bytes + done, count - done, offset + (gint64)done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

CuDownload *cu_download_new(CuPackage *package, const char *path, bool local) {
    CuDownload *download = g_new(CuDownload, 1);
    *download = (CuDownload){.package = package, .path = g_strdup(path), .local = local, .fd = -1};
    g_mutex_init(&download->mutex);
    g_cond_init(&download->changed);
    return download;
}

void cu_download_free(CuDownload *download) {
    cu_fd_clear(&download->fd);
    EVP_MD_CTX_free(download->whole);
    EVP_MD_CTX_free(download->published);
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

static bool on_bytes(const char *bytes, size_t count, void *data, GError **error) {
    CuDownload *download = data;
    if (download->hashed + (gint64)count > download->package->size) {
        download->is_page |= download->hashed == 0 && cu_net_is_page(bytes, count);
        return refuse(download, "it is longer than its stated size", error);
    }
    if (!cu_write_at(download->fd, bytes, count, download->hashed))
        return cu_fail_errno(error, "cannot write %s", download->path);
    accept_bytes(download, bytes, count);
    return true;
}

static bool take_what_is_there(CuDownload *download, GError **error) {
    struct stat status;
    download->fd = download->local ? cu_file_open(download->path, &status, NULL)
                                   : open(download->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (download->fd < 0)
        return cu_fail_errno(error, "cannot open %s", download->path);
    g_autofree char *bytes = g_malloc(READ_BYTES);
    ssize_t count = 0;
    while (download->hashed <= download->package->size && (count = read(download->fd, bytes, READ_BYTES)) > 0)
        accept_bytes(download, bytes, (size_t)count);
    download->resumed = !download->local && download->hashed > 0;
    return count >= 0 || cu_fail_errno(error, "cannot read %s", download->path);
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

/* A server that states no length ends a dropped connection just as it does a whole file. */
static bool take_the_rest(CuDownload *download, CuNet *net, GError **error) {
    for (gint64 before = -1; before < download->hashed && download->hashed < download->package->size;) {
        before = download->hashed;
        if (!cu_net_stream(net, download->package->url, before, on_bytes, download, error))
            return false;
        if (download->is_page)
            break;
    }
    return true;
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
    if (!fetch(download, net, &error) && !download->local && (download->wrong || download->hashed == 0))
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
    return download->readable;
}

bool cu_download_was_stale(const CuDownload *download) {
    return download->wrong && download->resumed;
}

void cu_download_discard(CuDownload *download) {
    if (!download->local)
        unlink(download->path);
    cu_fd_clear(&download->fd);
}
