#include "core/install/unpack/pieces.h"

#include "core/install/unpack/writer.h"

#include <sys/stat.h>
#include <unistd.h>

/* A piece is large enough that a request's round trip is a small part of its time. A small file has smaller
   ones, so that it too keeps several connections busy. */
enum { SMALLEST_PIECE = 2 * 1024 * 1024, LARGEST_PIECE = 8 * 1024 * 1024, ENOUGH_PIECES = 16 };

struct CuPieces {
    int fd;
    gint64 size;
    gint64 piece_bytes;
    guint count;
    gint64 *arrived; /* the map: for each piece, the bytes at its start that have been written */
    bool *is_claimed;
    bool has_map;
};

static gint64 start_of(const CuPieces *pieces, guint piece) {
    return (gint64)piece * pieces->piece_bytes;
}

static gint64 length_of(const CuPieces *pieces, guint piece) {
    return MIN(pieces->size - start_of(pieces, piece), pieces->piece_bytes);
}

static size_t map_bytes(const CuPieces *pieces) {
    return pieces->count * sizeof *pieces->arrived;
}

CuPieces *cu_pieces_load(int fd, gint64 size) {
    gint64 piece_bytes = LARGEST_PIECE;
    while (piece_bytes > SMALLEST_PIECE && size < ENOUGH_PIECES * piece_bytes)
        piece_bytes /= 2;
    const guint count = (guint)((size + piece_bytes - 1) / piece_bytes);
    CuPieces *pieces = g_new(CuPieces, 1);
    *pieces = (CuPieces){fd, size, piece_bytes, count, g_new0(gint64, count), g_new0(bool, count), false};
    struct stat status = {0};
    fstat(fd, &status);
    pieces->has_map = count > 1 && status.st_size == size + (gint64)map_bytes(pieces) &&
                      pread(fd, pieces->arrived, map_bytes(pieces), size) == (ssize_t)map_bytes(pieces);
    for (guint i = 0; i < count; i++) {
        const gint64 arrived = pieces->has_map ? pieces->arrived[i] : status.st_size - start_of(pieces, i);
        pieces->arrived[i] = CLAMP(arrived, 0, length_of(pieces, i));
    }
    return pieces;
}

void cu_pieces_free(CuPieces *pieces) {
    g_free(pieces->arrived);
    g_free(pieces->is_claimed);
    g_free(pieces);
}

bool cu_pieces_start_map(CuPieces *pieces) {
    if (!pieces->has_map)
        pieces->has_map = cu_write_at(pieces->fd, pieces->arrived, map_bytes(pieces), pieces->size);
    return pieces->has_map;
}

bool cu_pieces_drop_map(CuPieces *pieces) {
    return !pieces->has_map || ftruncate(pieces->fd, pieces->size) == 0;
}

bool cu_pieces_claim(CuPieces *pieces, gint64 *start, gint64 *end) {
    for (guint i = 0; i < pieces->count; i++) {
        if (pieces->is_claimed[i] || pieces->arrived[i] == length_of(pieces, i))
            continue;
        pieces->is_claimed[i] = true;
        *start = start_of(pieces, i) + pieces->arrived[i];
        *end = start_of(pieces, i) + length_of(pieces, i);
        return true;
    }
    return false;
}

void cu_pieces_release(CuPieces *pieces, gint64 start) {
    pieces->is_claimed[start / pieces->piece_bytes] = false;
}

/* A map that cannot be updated only makes the next try fetch more. */
void cu_pieces_add(CuPieces *pieces, gint64 start, gint64 end) {
    for (guint i = (guint)(start / pieces->piece_bytes); i < pieces->count && start_of(pieces, i) < end;
         i++) {
        gint64 *arrived = &pieces->arrived[i];
        *arrived = CLAMP(end - start_of(pieces, i), *arrived, length_of(pieces, i));
        if (pieces->has_map)
            cu_write_at(pieces->fd, arrived, sizeof *arrived, pieces->size + (gint64)(i * sizeof *arrived));
    }
}

gint64 cu_pieces_leading(const CuPieces *pieces) {
    for (guint i = 0; i < pieces->count; i++)
        if (pieces->arrived[i] < length_of(pieces, i))
            return start_of(pieces, i) + pieces->arrived[i];
    return pieces->size;
}

gint64 cu_pieces_total(const CuPieces *pieces) {
    gint64 total = 0;
    for (guint i = 0; i < pieces->count; i++)
        total += pieces->arrived[i];
    return total;
}
