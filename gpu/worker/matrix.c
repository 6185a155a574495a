#include "gpu/worker/matrix.h"

#include <math.h>

/* The cube of a multiple of SIDE_STEP is a whole number of slices. */
enum { STENCIL_POINTS = 27, SIDE_STEP = 8, SHORTEST_ROW = 8, MEAN_ROW = 2 * SHORTEST_ROW };

/* SplitMix64's finaliser. The irregular matrix is the same in every run, so that runs can be compared. */
static guint32 scramble(guint64 value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return (guint32)(value >> 32);
}

/* A power law, as in the graphs of networks: most rows are short and a few are very long. */
static guint32 irregular_length(guint32 row) {
    const double share = (scramble(~(guint64)row) + 1.0) / (G_MAXUINT32 + 1.0);
    return (guint32)MIN(SHORTEST_ROW / sqrt(share), CU_MATRIX_LONGEST_ROW);
}

CuMatrix cu_matrix_make(CuMatrixKind kind, size_t bytes, size_t entry_bytes, size_t row_bytes) {
    const bool is_stencil = kind == CU_MATRIX_STENCIL;
    const size_t rows = bytes / ((is_stencil ? STENCIL_POINTS : MEAN_ROW) * entry_bytes + row_bytes);
    const guint32 side = MAX((guint32)cbrt((double)rows) / SIDE_STEP, 1) * SIDE_STEP;
    CuMatrix matrix = {kind, side, side * side * side, NULL};
    matrix.offsets = g_new(gint32, matrix.rows + 1);
    matrix.offsets[0] = 0;
    for (guint32 row = 0; row < matrix.rows; row++)
        matrix.offsets[row + 1] =
            matrix.offsets[row] + (gint32)(is_stencil ? STENCIL_POINTS : irregular_length(row));
    return matrix;
}

void cu_matrix_clear(CuMatrix *matrix) {
    g_clear_pointer(&matrix->offsets, g_free);
}

/* A place on one axis and its two neighbours, in ascending order. The grid wraps round at its faces. */
static void neighbours(guint32 place, guint32 side, guint32 found[3]) {
    found[0] = place == 0 || place == side - 1 ? 0 : place - 1;
    found[1] = CLAMP(place, 1, side - 2);
    found[2] = place == 0 || place == side - 1 ? side - 1 : place + 1;
}

static void stencil_row(guint32 side, guint32 row, gint32 *columns) {
    guint32 x[3];
    guint32 y[3];
    guint32 z[3];
    neighbours(row % side, side, x);
    neighbours(row / side % side, side, y);
    neighbours(row / side / side, side, z);
    for (int k = 0; k < 3; k++) {
        for (int j = 0; j < 3; j++, columns += 3) {
            const guint32 line = (z[k] * side + y[j]) * side;
            columns[0] = (gint32)(line + x[0]);
            columns[1] = (gint32)(line + x[1]);
            columns[2] = (gint32)(line + x[2]);
        }
    }
}

/* One random column from each of LENGTH equal stretches, so that they ascend and differ. */
static void irregular_row(guint32 rows, guint32 row, guint32 length, gint32 *columns) {
    const guint64 stretch = rows / length;
    for (guint32 i = 0; i < length; i++)
        columns[i] =
            (gint32)(i * stretch + (scramble((guint64)row * CU_MATRIX_LONGEST_ROW + i) * stretch >> 32));
}

guint32 cu_matrix_row(const CuMatrix *matrix, guint32 row, gint32 *columns) {
    const guint32 length = (guint32)(matrix->offsets[row + 1] - matrix->offsets[row]);
    if (matrix->kind == CU_MATRIX_STENCIL)
        stencil_row(matrix->side, row, columns);
    else
        irregular_row(matrix->rows, row, length, columns);
    return length;
}
