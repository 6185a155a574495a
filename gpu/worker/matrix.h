/* Where the entries of a square sparse matrix are. Any row can be had without storing the others. */
#pragma once

#include "gpu/workload.h"

enum {
    CU_MATRIX_SLICE = 512, /* rows in a slice of the sliced ELL format; a matrix has whole slices */
    CU_MATRIX_LONGEST_ROW = 512,
};

typedef struct {
    CuMatrixKind kind;
    guint32 side; /* of the stencil's grid */
    guint32 rows;
    gint32 *offsets; /* where each row starts, and then the number of entries */
} CuMatrix;

/* The largest matrix that fits in BYTES, if each entry and each row cost so much. */
CuMatrix cu_matrix_make(CuMatrixKind kind, size_t bytes, size_t entry_bytes, size_t row_bytes);
void cu_matrix_clear(CuMatrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuMatrix, cu_matrix_clear)

/* Writes a row's columns in ascending order, and gives their number. */
guint32 cu_matrix_row(const CuMatrix *matrix, guint32 row, gint32 *columns);
