#include "core/install/unpack/unpack.h"

#include "core/install/nvidia/makeself.h"
#include "core/install/unpack/members.h"

#include <archive_entry.h>
#include <errno.h>

enum { READ_BYTES = 256 * 1024 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    const CuUnpacking *unpacking;
    gint64 offset;
    char bytes[READ_BYTES];
} Reader;

static la_ssize_t read_download(Archive *archive, void *data, const void **bytes) {
    Reader *reader = data;
    const gssize count =
        cu_download_read(reader->unpacking->download, reader->offset, reader->bytes, READ_BYTES);
    if (count < 0) {
        archive_set_error(archive, EIO, "it could not be read");
        return count;
    }
    reader->offset += count;
    g_atomic_pointer_add(reader->unpacking->consumed, count);
    *bytes = reader->bytes;
    return count;
}

static la_ssize_t read_zip_member(Archive *archive, void *zip, const void **bytes) {
    size_t count = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while (status == ARCHIVE_OK && count == 0)
        status = archive_read_data_block(zip, bytes, &count, &offset);
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF)
        return status == ARCHIVE_OK ? (la_ssize_t)count : 0;
    archive_copy_error(archive, zip);
    return -1;
}

static bool extract_tar(CuExtraction *extraction, archive_read_callback *read, void *data, GError **error) {
    g_autoptr(Archive) tar = archive_read_new();
    archive_read_support_format_tar(tar);
    archive_read_support_filter_zstd(tar);
    archive_read_support_filter_xz(tar);
    archive_read_support_filter_gzip(tar);
    archive_read_support_filter_bzip2(tar);
    if (archive_read_open(tar, data, NULL, read, NULL) != ARCHIVE_OK)
        return cu_archive_fail(tar, error);
    return cu_members_extract(extraction, tar, error);
}

/* A zip of two tars: the files, and what is known of them. */
static bool extract_conda(CuExtraction *extraction, Reader *reader, GError **error) {
    g_autoptr(Archive) zip = archive_read_new();
    archive_read_support_format_zip_streamable(zip);
    /* The SHA-256 covers the same bytes, at twice the speed. */
    archive_read_set_format_option(zip, "zip", "ignorecrc32", "1");
    struct archive_entry *member = NULL;
    int status = archive_read_open(zip, reader, NULL, read_download, NULL);
    while (status == ARCHIVE_OK && (status = archive_read_next_header(zip, &member)) == ARCHIVE_OK) {
        const char *name = archive_entry_pathname(member);
        if (name && g_str_has_suffix(name, ".tar.zst") &&
            !extract_tar(extraction, read_zip_member, zip, error))
            return false;
    }
    return status == ARCHIVE_EOF || cu_archive_fail(zip, error);
}

static bool skip_script(Reader *reader, GError **error) {
    const CuUnpacking *unpacking = reader->unpacking;
    g_autofree char *head = g_malloc0(CU_MAKESELF_HEAD_BYTES + 1);
    gssize count = 1;
    for (gssize length = 0; length < CU_MAKESELF_HEAD_BYTES && count > 0; length += count)
        count = cu_download_read(unpacking->download, length, head + length,
                                 (size_t)(CU_MAKESELF_HEAD_BYTES - length));
    CuMakeself header;
    if (!cu_makeself_parse(head, unpacking->package->size, &header, error))
        return false;
    reader->offset = header.start;
    return true;
}

static bool extract(const CuUnpacking *unpacking, CuExtraction *extraction, GError **error) {
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->unpacking = unpacking;
    if (g_str_has_suffix(unpacking->package->url, ".conda"))
        return extract_conda(extraction, reader, error);
    return (unpacking->package->layout != CU_SOURCE_RUNFILE || skip_script(reader, error)) &&
           extract_tar(extraction, read_download, reader, error);
}

static bool apply_prefix(const CuExtraction *extraction, const char *root, GError **error) {
    if (extraction->package->layout == CU_SOURCE_CONDA)
        return cu_prefix_apply_conda(extraction->contents, &extraction->info, root,
                                     cu_package_folder(extraction->package), error);
    return cu_prefix_apply_nvidia(extraction->contents, root, error);
}

CuContents *cu_unpack(const CuUnpacking *unpacking, GError **error) {
    g_autoptr(CuContents) contents = cu_contents_new();
    g_autoptr(GError) failure = NULL;
    CuExtraction extraction = {.package = unpacking->package,
                               .cpu = unpacking->plan->cpu,
                               .folder = unpacking->folder,
                               .contents = contents};
    const bool extracted = extract(unpacking, &extraction, &failure);
    /* Unless the disk is at fault, a wrong hash explains a broken archive better than its decoder can. */
    const bool verified = (failure && failure->code) || cu_download_wait(unpacking->download, error);
    const bool done = verified && extracted && apply_prefix(&extraction, unpacking->plan->root, &failure);
    g_free(extraction.info.paths);
    g_free(extraction.info.has_prefix);
    if (verified && !done)
        g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                                   "cannot unpack %s: ", unpacking->package->url);
    if (!done)
        return NULL;
    contents->sha256 = g_strdup(unpacking->package->sha256);
    return g_steal_pointer(&contents);
}
