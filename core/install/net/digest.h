/* SHA-256 and MD5, from libcrypto, which is several times as fast as GLib. */
#pragma once

#include "core/base/error.h"

#include <openssl/evp.h>

typedef EVP_MD_CTX CuDigest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuDigest, EVP_MD_CTX_free)

CuDigest *cu_digest_new(void);
/* One of the kind that gave the hex digits LIKE. NULL if the system forbids that kind, as FIPS does MD5. */
CuDigest *cu_digest_new_like(const char *like);
void cu_digest_add(CuDigest *digest, const void *bytes, size_t count);
char *cu_digest_finish(CuDigest *digest);

/* The SHA-256 of a regular file. */
char *cu_digest_file(const char *path, GError **error);
char *cu_hex(const guint8 *bytes, size_t count);
