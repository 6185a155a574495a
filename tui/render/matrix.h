/* The results of a matrix, as text, JSON and JUnit's XML. */
#pragma once

#include "core/workflow/matrix.h"
#include "tui/render/page.h"

const char *cu_matrix_state_name(CuMatrixState state);
CuRole cu_matrix_state_role(CuMatrixState state);
/* The entry's release, or its SPEC if that names none. */
char *cu_matrix_entry_title(const CuMatrixEntry *entry);
/* Why it failed or is unavailable, in one line. Mostly empty for the others. */
char *cu_matrix_entry_cause(const CuMatrixEntry *entry);

/* The table of result, time and cause, then the oldest and newest that work. It also shows one under way. */
void cu_render_matrix(CuPage *page, const CuMatrix *matrix);
json_t *cu_matrix_json(const CuMatrix *matrix);
char *cu_matrix_junit(const CuMatrix *matrix);
