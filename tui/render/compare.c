#include "tui/render/compare.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/comparison.h"
#include "tui/render/table.h"
#include "tui/render/toolkits.h"

#include <string.h>

enum { TITLE_COLUMNS = 15, SIGN_COLUMNS = 2, GAP = 2, LONGEST_NAME = 14 };

static GPtrArray *load_rows(const GPtrArray *toolkits, bool differences_only) {
    GPtrArray *rows = cu_comparison_new(toolkits);
    for (guint i = rows->len; differences_only && i-- > 0;)
        if (!((const CuComparisonRow *)rows->pdata[i])->differs)
            g_ptr_array_remove_index(rows, i);
    return rows;
}

/* Wheels go by the name of their environment, or of its project if that is only ".venv". */
static char *folder_name(const CuToolkit *toolkit) {
    if (!toolkit->site_packages)
        return g_path_get_basename(toolkit->root);
    g_autofree char *prefix = g_canonicalize_filename("../../..", toolkit->site_packages);
    g_autofree char *project = g_path_get_dirname(prefix);
    return g_path_get_basename(g_str_equal(cu_path_name(prefix), ".venv") ? project : prefix);
}

/* Enough to tell apart two installs of one release. */
static char *short_name(const CuToolkit *toolkit) {
    g_autofree char *folder = folder_name(toolkit);
    g_autofree char *name = cu_text_printable(folder);
    if (*name && cu_text_width(name) <= LONGEST_NAME)
        return g_steal_pointer(&name);
    const char *digits_of_id = strrchr(toolkit->id, '-') + 1;
    return g_strdup(digits_of_id);
}

static int column_width(const GPtrArray *rows, const CuToolkit *toolkit, guint column) {
    g_autofree char *name = short_name(toolkit);
    int width = MAX(cu_text_width(name), cu_text_width(cu_origin_name(toolkit->origin)));
    width = MAX(width, cu_text_width(cu_version_text(toolkit->version).text));
    CU_EACH (const CuComparisonRow *, row, rows) {
        const CuComparedValue *value = &row->values[column];
        const int sign = value->status == CU_STATUS_MISMATCH ? SIGN_COLUMNS : 0;
        if (value->text)
            width = MAX(width, cu_text_width(value->text) + sign);
    }
    return width + GAP;
}

static void add_value(CuTable *table, const CuComparisonRow *row, guint column) {
    const CuComparedValue *value = &row->values[column];
    if (!value->text)
        cu_table_cell(table, CU_ROLE_DIM, "-");
    else if (value->status == CU_STATUS_MISMATCH)
        cu_table_cell(table, CU_ROLE_BAD, "%s %s", value->text, cu_sign(CU_SIGN_BAD));
    else
        cu_table_cell(table, g_strcmp0(value->text, row->values[0].text) ? CU_ROLE_WARN : CU_ROLE_PLAIN, "%s",
                      value->text);
}

static void render_columns(CuPage *page, const GPtrArray *toolkits, const GPtrArray *rows, guint first,
                           guint end) {
    const CuToolkit *const *all = (const CuToolkit *const *)toolkits->pdata;
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "");
    for (guint i = first; i < end; i++)
        cu_table_column(table, CU_COLUMN_FIXED, cu_origin_name(all[i]->origin));
    cu_table_cell(table, CU_ROLE_PLAIN, " ");
    for (guint i = first; i < end; i++) {
        g_autofree char *name = short_name(all[i]);
        cu_table_cell(table, CU_ROLE_DIM, "%s", name);
    }
    cu_table_cell(table, CU_ROLE_HEADING, "  CUDA");
    for (guint i = first; i < end; i++)
        cu_table_cell(table, CU_ROLE_HEADING, "%s", cu_version_text(all[i]->version).text);
    CU_EACH (const CuComparisonRow *, row, rows) {
        cu_table_cell(table, CU_ROLE_STRONG, "%s %s", row->differs ? cu_sign(CU_SIGN_DIFFERS) : " ",
                      row->title);
        for (guint i = first; i < end; i++)
            add_value(table, row, i);
    }
    cu_page_gap(page);
    cu_page_table(page, table);
}

static guint render_fitting(CuPage *page, const GPtrArray *toolkits, const GPtrArray *rows, guint first) {
    int width = TITLE_COLUMNS - 1;
    guint end = first;
    for (; end < toolkits->len; end++) {
        width += column_width(rows, toolkits->pdata[end], end);
        if (page->width && width > page->width && end > first)
            break;
    }
    render_columns(page, toolkits, rows, first, end);
    return end;
}

static void render_legend(CuPage *page, const GPtrArray *rows) {
    cu_page_gap(page);
    if (rows->len)
        cu_page_line(page, CU_ROLE_DIM,
                     "%s differs   %s mismatch inside the install (header/library)   - absent",
                     cu_sign(CU_SIGN_DIFFERS), cu_sign(CU_SIGN_BAD));
    else
        cu_page_line(page, CU_ROLE_GOOD, "No differences.");
}

void cu_render_comparison(CuPage *page, const GPtrArray *toolkits, bool differences_only) {
    g_autoptr(GPtrArray) rows = load_rows(toolkits, differences_only);
    for (guint first = 0; first < toolkits->len;)
        first = render_fitting(page, toolkits, rows, first);
    render_legend(page, rows);
}

guint cu_render_comparison_from(CuPage *page, const GPtrArray *toolkits, bool differences_only, guint first) {
    g_autoptr(GPtrArray) rows = load_rows(toolkits, differences_only);
    const guint end = render_fitting(page, toolkits, rows, first);
    render_legend(page, rows);
    return end;
}

json_t *cu_comparison_json(const GPtrArray *toolkits, bool differences_only) {
    g_autoptr(GPtrArray) rows = load_rows(toolkits, differences_only);
    json_t *array = json_array();
    CU_EACH (const CuComparisonRow *, row, rows) {
        json_t *values = json_array();
        for (guint i = 0; i < row->count; i++)
            json_array_append_new(
                values, cu_json_text(g_strcmp0(row->values[i].text, "unknown") ? row->values[i].text : NULL));
        json_array_append_new(
            array, json_pack("{ss sb so}", "name", row->name, "differs", row->differs, "values", values));
    }
    return array;
}
