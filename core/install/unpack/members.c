#include "core/install/unpack/members.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/net/digest.h"
#include "core/install/unpack/placement.h"
#include "core/install/unpack/writer.h"

#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 200000,
    MOST_GROWTH = 50,
    FREE_BYTES = 1024 * 1024 * 1024,
    INFO_BYTES = 64 * 1024 * 1024,
    FLUSH_BYTES = 8 * 1024 * 1024,
    SMALLEST_FLUSH = 64 * 1024,
};

bool cu_archive_fail(struct archive *archive, GError **error) {
    const char *cause = archive_error_string(archive);
    return cu_fail(error, "%s", cause ? cause : "it is damaged");
}

/* Starts the disk on what has been written, so that the flush at the end has little left to wait for. */
static void start_flush(int fd, gint64 *flushed, gint64 written, gint64 size) {
    if (written - *flushed < (written == size ? SMALLEST_FLUSH : FLUSH_BYTES))
        return;
    sync_file_range(fd, *flushed, written - *flushed, SYNC_FILE_RANGE_WRITE);
    *flushed = written;
}

/* A hole, which only a sparse file has, leaves the hash to be taken from the file afterwards. */
static bool copy_data(struct archive *tar, int fd, CuEntry *entry, CuDigest *digest, GError **error) {
    const void *bytes = NULL;
    size_t count = 0;
    la_int64_t offset = 0;
    gint64 written = 0;
    gint64 flushed = 0;
    int status = ARCHIVE_OK;
    while ((status = archive_read_data_block(tar, &bytes, &count, &offset)) == ARCHIVE_OK) {
        if (offset < 0 || offset > entry->size - (gint64)count)
            return cu_fail(error, "%s is longer than its header says", entry->path);
        if (!cu_write_at(fd, bytes, count, offset))
            return cu_fail_errno(error, "cannot write %s", entry->location);
        if (digest)
            cu_digest_add(digest, bytes, count);
        written += (gint64)count;
        start_flush(fd, &flushed, written, entry->size);
    }
    if (status != ARCHIVE_EOF)
        return cu_archive_fail(tar, error);
    if (digest && written == entry->size)
        entry->sha256 = cu_digest_finish(digest);
    return written == entry->size || ftruncate(fd, entry->size) == 0 ||
           cu_fail_errno(error, "cannot write %s", entry->location);
}

static bool copy_direct(struct archive *tar, CuWriter *writer, CuEntry *entry, CuDigest *digest,
                        GError **error) {
    bool is_read = true;
    for (gint64 left = entry->size; left > 0; left -= CU_WRITER_BLOCK) {
        const size_t count = (size_t)MIN(left, CU_WRITER_BLOCK);
        char *bytes = cu_writer_buffer(writer);
        is_read = archive_read_data(tar, bytes, count) == (la_ssize_t)count;
        if (is_read && digest)
            cu_digest_add(digest, bytes, count);
        if (!is_read || !cu_writer_append(writer, count))
            break;
    }
    if (!cu_writer_finish(writer))
        return cu_fail_errno(error, "cannot write %s", entry->location);
    if (digest)
        entry->sha256 = cu_digest_finish(digest);
    return is_read || cu_archive_fail(tar, error);
}

static CuEntry *add_file(CuExtraction *extraction, const char *path) {
    const guint number = extraction->contents->entries->len;
    CuEntry *entry = cu_contents_add(extraction->contents, path, NULL);
    entry->location = cu_contents_numbered(extraction->folder, number);
    return entry;
}

/* Of a mode only the owner's execute bit is heeded: the rest is the umask's to decide. */
static bool write_file(CuExtraction *extraction, struct archive *tar, struct archive_entry *header,
                       const char *path, GError **error) {
    const gint64 size = archive_entry_size(header);
    if (size < 0 || size > FREE_BYTES + MOST_GROWTH * extraction->package->size - extraction->unpacked)
        return cu_fail(error, "it unpacks past the limit of 1 GiB plus %d times its own size", MOST_GROWTH);
    extraction->unpacked += size;
    CuEntry *entry = add_file(extraction, path);
    entry->size = size;
    entry->executable = archive_entry_perm(header) & S_IXUSR;
    g_auto(CuFd) fd =
        open(entry->location, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->executable ? 0777 : 0666);
    if (fd < 0)
        return cu_fail_errno(error, "cannot write %s", entry->location);
    g_autoptr(CuDigest) digest = extraction->package->layout == CU_SOURCE_CONDA ? NULL : cu_digest_new();
    CuWriter *writer = archive_entry_sparse_count(header) ? NULL : cu_writer_new(fd, size);
    /* NFS reports a full disk only on closing. */
    return (writer ? copy_direct(tar, writer, entry, digest, error)
                   : copy_data(tar, fd, entry, digest, error)) &&
           (close(g_steal_fd(&fd)) == 0 || cu_fail_errno(error, "cannot write %s", entry->location));
}

static bool link_file(CuExtraction *extraction, const char *original, const char *path, GError **error) {
    g_autofree char *clean = cu_member_clean(original);
    g_autofree char *place = clean ? cu_member_place(extraction->package, extraction->cpu, clean) : NULL;
    CU_EACH (const CuEntry *, earlier, extraction->contents->entries) {
        if (earlier->target || g_strcmp0(earlier->path, place) != 0)
            continue;
        CuEntry *entry = add_file(extraction, path);
        entry->size = earlier->size;
        entry->executable = earlier->executable;
        entry->sha256 = g_strdup(earlier->sha256);
        return link(earlier->location, entry->location) == 0 ||
               cu_fail_errno(error, "cannot write %s", entry->location);
    }
    return cu_fail(error, "%s is a hard link to %s, which is not one of its files", path, original);
}

static bool add_link(CuExtraction *extraction, const char *path, const char *target, GError **error) {
    if (!target || !g_utf8_validate(target, -1, NULL) || !cu_entry_is_confined(path, target))
        return cu_fail(error, "%s is a link to %s, outside the toolkit", path, target ? target : "nothing");
    cu_contents_add(extraction->contents, path, target);
    return true;
}

static bool read_info(struct archive *tar, struct archive_entry *header, char **text, GError **error) {
    const gint64 size = archive_entry_size(header);
    if (size < 0 || size > INFO_BYTES)
        return cu_fail(error, "its list of files is past the limit of 64 MiB");
    g_free(*text);
    *text = g_malloc0((size_t)size + 1);
    return archive_read_data(tar, *text, (size_t)size) == size || cu_archive_fail(tar, error);
}

static bool extract_member(CuExtraction *extraction, struct archive *tar, struct archive_entry *header,
                           GError **error) {
    const char *raw = archive_entry_pathname(header);
    g_autofree char *name = cu_member_clean(raw);
    if (!name)
        return cu_fail(error, "the name %s leads outside the toolkit, or is not UTF-8",
                       raw ? raw : "of a file");
    if (g_str_equal(name, "info/paths.json"))
        return read_info(tar, header, &extraction->info.paths, error);
    if (g_str_equal(name, "info/has_prefix"))
        return read_info(tar, header, &extraction->info.has_prefix, error);
    g_autofree char *path = cu_member_place(extraction->package, extraction->cpu, name);
    const mode_t type = archive_entry_filetype(header);
    if (!path || type == AE_IFDIR)
        return true;
    if (extraction->contents->entries->len >= MOST_ENTRIES)
        return cu_fail(error, "it is past the limit of 200,000 files");
    if (archive_entry_hardlink(header))
        return link_file(extraction, archive_entry_hardlink(header), path, error);
    if (type == AE_IFLNK)
        return add_link(extraction, path, archive_entry_symlink(header), error);
    if (type != AE_IFREG)
        return cu_fail(error, "%s is a device or a pipe, which no toolkit has", name);
    return write_file(extraction, tar, header, path, error);
}

bool cu_members_extract(CuExtraction *extraction, struct archive *tar, GError **error) {
    struct archive_entry *header = NULL;
    int status = ARCHIVE_OK;
    /* A warning is a name that the locale cannot spell. Its bytes are kept. */
    while ((status = archive_read_next_header(tar, &header)) == ARCHIVE_OK || status == ARCHIVE_WARN)
        if (!extract_member(extraction, tar, header, error))
            return false;
    return status == ARCHIVE_EOF || cu_archive_fail(tar, error);
}
