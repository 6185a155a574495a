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

/* Drops optional columns until cutting the flexible ones is enough, and then narrows the widest. */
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
    for (; excess > 0; excess--) {
        Column *widest = NULL;
        for (guint i = 0; i < count; i++)
            if (is_flexible(&columns[i]) && (!widest || columns[i].width >= widest->width))
                widest = &columns[i];
        if (!widest || widest->width <= CU_LEAST_WRAP_WIDTH)
            return;
        widest->width--;
    }
}

static void add_padded(CuPage *page, const Column *column, CuRole role, const char *text) {
    const int padding = MAX(column->width - cu_text_width(text), 0);
    const bool right = column->kind == CU_COLUMN_NUMBER;
    cu_page_add(page, role, "%*s%s", right ? padding : 0, "", text);
    cu_page_add(page, CU_ROLE_PLAIN, "%*s", (right ? 0 : padding) + GAP, "");
}

/* Adds as much of TEXT as the column holds, and gives what is left for the next line. */
static const char *add_cell(CuPage *page, const Column *column, CuRole role, const char *text) {
    const int excess = cu_text_width(text) - column->width;
    if (excess <= 0) {
        add_padded(page, column, role, text);
        return "";
    }
    if (!page->rows) {
        g_autofree char *end =
            g_strconcat(cu_sign(CU_SIGN_ELLIPSIS), g_utf8_next_char(cu_text_fit(text, excess)), NULL);
        add_padded(page, column, role, end);
        return "";
    }
    const char *rest = cu_text_line_end(text, column->width);
    g_autofree char *start = g_strndup(text, (gsize)(rest - text));
    add_padded(page, column, role, start);
    return rest + (*rest == ' ');
}

static bool wraps_to_page(const CuPage *page, const Column *column, bool is_last) {
    const bool is_text = column->kind == CU_COLUMN_PATH || column->kind == CU_COLUMN_FIXED;
    return column->kind == CU_COLUMN_PROSE || (page->rows && is_last && is_text);
}

static void add_row(CuPage *page, const Column *columns, guint count, const CuSpan *const *cells) {
    g_autofree const char **rests = g_new(const char *, count);
    for (guint i = 0; i < count; i++)
        rests[i] = columns[i].width ? cells[i]->text : "";
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (guint i = 0; i < count; i++) {
            if (wraps_to_page(page, &columns[i], i + 1 == count)) {
                cu_page_line(page, cells[i]->role, "%s", rests[i]);
                rests[i] = "";
            } else if (columns[i].width) {
                rests[i] = add_cell(page, &columns[i], cells[i]->role, rests[i]);
            }
            has_more |= *rests[i] != '\0';
        }
        if (!wraps_to_page(page, &columns[count - 1], true))
            cu_page_end(page);
    }
}

void cu_page_table(CuPage *page, const CuTable *table) {
    g_autoptr(GArray) fitted = g_array_copy(table->columns);
    Column *columns = (Column *)(void *)fitted->data;
    const guint count = fitted->len;
    if (page->width)
        fit_columns(columns, count, page->width);
    for (guint first = 0; count && first + count <= table->cells->len; first += count) {
        if (page->rows && first > 0)
            g_array_append_val(page->rows, page->lines->len);
        add_row(page, columns, count, (const CuSpan *const *)table->cells->pdata + first);
    }
}
