#include "core/install/net/digest.h"

#include "core/base/files.h"

#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 128 * 1024, MD5_DIGITS = 32 };

static CuDigest *new_digest(const EVP_MD *kind) {
    g_autoptr(CuDigest) digest = EVP_MD_CTX_new();
    return EVP_DigestInit_ex(digest, kind, NULL) ? g_steal_pointer(&digest) : NULL;
}

CuDigest *cu_digest_new(void) {
    return new_digest(EVP_sha256());
}

CuDigest *cu_digest_new_like(const char *like) {
    return new_digest(strlen(like) == MD5_DIGITS ? EVP_md5() : EVP_sha256());
}

void cu_digest_add(CuDigest *digest, const void *bytes, size_t count) {
    EVP_DigestUpdate(digest, bytes, count);
}

char *cu_digest_finish(CuDigest *digest) {
    guint8 bytes[EVP_MAX_MD_SIZE];
    guint count = 0;
    EVP_DigestFinal_ex(digest, bytes, &count);
    return cu_hex(bytes, count);
}

char *cu_digest_file(const char *path, GError **error) {
    struct stat status;
    g_auto(CuFd) fd = cu_file_open(path, &status, error);
    if (fd < 0)
        return NULL;
    g_autoptr(CuDigest) digest = cu_digest_new();
    g_autofree char *bytes = g_malloc(READ_BYTES);
    ssize_t count = 0;
    while ((count = read(fd, bytes, READ_BYTES)) > 0)
        cu_digest_add(digest, bytes, (size_t)count);
    if (count == 0)
        return cu_digest_finish(digest);
    cu_error_set_errno(error, "cannot read %s", path);
    return NULL;
}

char *cu_hex(const guint8 *bytes, size_t count) {
    static const char digits[] = "0123456789abcdef";
    char *text = g_malloc0(2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    return text;
}
