#include "tui/render/table.h"

#include "core/base/text.h"

#include <string.h>

enum { GAP = 2, LEAST_FLEXIBLE_WIDTH = 20 };

typedef struct {
    CuColumnKind kind;
    int width; /* 0 once it is left out */
} Column;

struct CuTable {
    GArray *columns;
    GPtrArray *cells; /* CuSpan, the titles first */
};

CuTable *cu_table_new(void) {
    CuTable *table = g_new(CuTable, 1);
    *table = (CuTable){g_array_new(FALSE, FALSE, sizeof(Column)), g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void cu_table_free(CuTable *table) {
    g_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void cu_table_column(CuTable *table, CuColumnKind kind, const char *title) {
    const Column column = {kind, 0};
    g_array_append_val(table->columns, column);
    cu_table_cell(table, CU_ROLE_DIM, "%s", title);
}

void cu_table_cell(CuTable *table, CuRole role, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = cu_text_printable(raw);
    CuSpan *cell = g_malloc(sizeof *cell + strlen(text) + 1);
    cell->role = role;
    memcpy(cell->text, text, strlen(text) + 1);
    Column *column = &g_array_index(table->columns, Column, table->cells->len % table->columns->len);
    column->width = MAX(column->width, cu_text_width(text));
    g_ptr_array_add(table->cells, cell);
}

static bool is_flexible(const Column *column) {
    return column->kind == CU_COLUMN_PATH || column->kind == CU_COLUMN_PROSE;
}

/* Drops optional columns until cutting the flexible ones is enough, and then cuts those from the right. */
static void fit_columns(Column *columns, guint count, int width) {
    int excess = -width - GAP;
    int slack = 0;
    for (guint i = 0; i < count; i++) {
        if (columns[i].width)
            excess += columns[i].width + GAP;
        if (is_flexible(&columns[i]))
            slack += MAX(columns[i].width - LEAST_FLEXIBLE_WIDTH, 0);
    }
    for (guint i = count; excess > slack && i-- > 0;) {
        if (columns[i].kind == CU_COLUMN_OPTIONAL && columns[i].width) {
            excess -= columns[i].width + GAP;
            columns[i].width = 0;
        }
    }
    for (guint i = count; excess > 0 && i-- > 0;) {
        if (!is_flexible(&columns[i]))
            continue;
        const int cut = CLAMP(columns[i].width - LEAST_FLEXIBLE_WIDTH / 2, 0, excess);
        columns[i].width -= cut;
        excess -= cut;
    }
}

static void add_cell(CuPage *page, const Column *column, const CuSpan *cell) {
    const char *text = cell->text;
    const int excess = cu_text_width(text) - column->width;
    if (excess > 0)
        text = g_utf8_next_char(cu_text_fit(text, excess));
    const int padding = MAX(column->width - cu_text_width(text) - (excess > 0), 0);
    const bool right = column->kind == CU_COLUMN_NUMBER;
    cu_page_add(page, cell->role, "%*s%s%s", right ? padding : 0, "",
                excess > 0 ? cu_sign(CU_SIGN_ELLIPSIS) : "", text);
    cu_page_add(page, CU_ROLE_PLAIN, "%*s", (right ? 0 : padding) + GAP, "");
}

void cu_page_table(CuPage *page, const CuTable *table) {
    g_autoptr(GArray) fitted = g_array_copy(table->columns);
    Column *columns = (Column *)(void *)fitted->data;
    if (page->width)
        fit_columns(columns, fitted->len, page->width);
    for (guint i = 0; i < table->cells->len; i++) {
        const Column *column = &columns[i % fitted->len];
        const CuSpan *cell = table->cells->pdata[i];
        const bool is_last = (i + 1) % fitted->len == 0;
        if (page->rows && i > 0 && i % fitted->len == 0)
            g_array_append_val(page->rows, page->lines->len);
        const bool is_text = column->kind == CU_COLUMN_PATH || column->kind == CU_COLUMN_FIXED;
        if (column->kind == CU_COLUMN_PROSE || (page->rows && is_last && is_text)) {
            cu_page_line(page, cell->role, "%s", cell->text);
            continue;
        }
        if (column->width)
            add_cell(page, column, cell);
        if (is_last)
            cu_page_end(page);
    }
}
