#include "core/install/conda/zstream.h"

#include <zstd.h>

enum { PLAIN_BYTES = 128 * 1024 };

struct CuZstream {
    ZSTD_DCtx *decoder;
    CuSink sink;
    void *data;
    bool started;
    bool complete;
    char plain[PLAIN_BYTES];
};

CuZstream *cu_zstream_new(CuSink sink, void *data) {
    CuZstream *stream = g_new0(CuZstream, 1);
    stream->decoder = ZSTD_createDCtx();
    stream->sink = sink;
    stream->data = data;
    return stream;
}

void cu_zstream_free(CuZstream *stream) {
    ZSTD_freeDCtx(stream->decoder);
    g_free(stream);
}

bool cu_zstream_feed(const char *bytes, size_t count, void *data, GError **error) {
    CuZstream *stream = data;
    if (!stream->started && cu_net_is_page(bytes, count))
        return cu_fail(error, CU_NET_PAGE_CAUSE);
    stream->started = true;
    ZSTD_inBuffer input = {bytes, count, 0};
    for (bool more = count > 0; more;) {
        ZSTD_outBuffer output = {stream->plain, sizeof stream->plain, 0};
        const size_t left = ZSTD_decompressStream(stream->decoder, &output, &input);
        if (ZSTD_isError(left))
            return cu_fail(error, "it is not valid zstd data: %s", ZSTD_getErrorName(left));
        if (output.pos && !stream->sink(stream->plain, output.pos, stream->data, error))
            return false;
        stream->complete = left == 0;
        more = input.pos < input.size || (left && output.pos == output.size);
    }
    return true;
}

bool cu_zstream_finish(const CuZstream *stream, GError **error) {
    return stream->complete || cu_fail(error, "it is truncated");
}
