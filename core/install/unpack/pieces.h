/* Which parts of a file have arrived, when several connections fill it. The caller does the locking. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct CuPieces CuPieces;

/* For the file FD, which will have SIZE bytes and may hold some of them from an earlier try. */
CuPieces *cu_pieces_load(int fd, gint64 size);
void cu_pieces_free(CuPieces *pieces);

/* Allows bytes to be written out of order. From then on the file ends with a map of what has arrived, after
   its SIZE bytes. False if that cannot be written. */
bool cu_pieces_start_map(CuPieces *pieces);
/* Takes the map off a file that is whole. */
bool cu_pieces_drop_map(CuPieces *pieces);

/* Claims the first piece that is neither whole nor claimed, and gives the bytes that it lacks. */
bool cu_pieces_claim(CuPieces *pieces, gint64 *start, gint64 *end);
void cu_pieces_release(CuPieces *pieces, gint64 start);
/* Notes that the bytes from START to END have been written. */
void cu_pieces_add(CuPieces *pieces, gint64 start, gint64 end);

/* How many bytes there are before the first gap, and in all. */
gint64 cu_pieces_leading(const CuPieces *pieces);
gint64 cu_pieces_total(const CuPieces *pieces);
