/* The folder of a matrix, which has a log and a scratch folder for each release. */
#pragma once

#include "core/workflow/matrix.h"

/* Sets the matrix's folder, and gives a descriptor that keeps others out of it while it is open, or -1.
   Without a named one it is this project's in the cache, which the next matrix there empties. */
int cu_matrix_folder_open(CuMatrix *matrix, GError **error);
/* Sets the entry's log and scratch folder, makes the second anew, and opens the first. -1 on an error. */
int cu_matrix_folder_prepare(const CuMatrix *matrix, CuMatrixEntry *entry, GError **error);
