/* Tables that fit themselves to a page. */
#pragma once

#include "tui/render/page.h"

typedef enum {
    CU_COLUMN_FIXED,
    CU_COLUMN_NUMBER,   /* aligned to the right */
    CU_COLUMN_OPTIONAL, /* left out, from the right, when the page is too narrow */
    CU_COLUMN_PATH,     /* loses its start when the page is too narrow, unless it can wrap */
    CU_COLUMN_PROSE,    /* wraps; only as the last column */
} CuColumnKind;

typedef struct CuTable CuTable;

CuTable *cu_table_new(void);
void cu_table_free(CuTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuTable, cu_table_free)

/* Columns come first, then the cells row by row. */
void cu_table_column(CuTable *table, CuColumnKind kind, const char *title);
void cu_table_cell(CuTable *table, CuRole role, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds the titles' line, and one line for each row unless prose wraps. */
void cu_page_table(CuPage *page, const CuTable *table);
