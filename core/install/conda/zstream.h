/* A zstd stream that is decompressed as its bytes arrive. */
#pragma once

#include "core/install/net/net.h"

typedef struct CuZstream CuZstream;

/* SINK gets the plain bytes. */
CuZstream *cu_zstream_new(CuSink sink, void *data);
void cu_zstream_free(CuZstream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuZstream, cu_zstream_free)

/* A CuSink for the compressed bytes. */
bool cu_zstream_feed(const char *bytes, size_t count, void *stream, GError **error);
/* Fails if the stream stopped short of its end. */
bool cu_zstream_finish(const CuZstream *stream, GError **error);
