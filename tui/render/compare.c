#include "tui/render/compare.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/resolve/usage.h"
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

/* Enough to tell apart two installs of one release. */
static char *short_name(const CuToolkit *toolkit) {
    g_autofree char *name =
        cu_text_printable(toolkit->origin == CU_ORIGIN_PIP ? "" : cu_path_name(toolkit->root));
    return *name && cu_text_width(name) <= LONGEST_NAME
               ? g_steal_pointer(&name)
               : g_strdup(toolkit->id + strlen(cu_origin_name(toolkit->origin)) + 1);
}

static int column_width(const GPtrArray *rows, const CuToolkit *toolkit, guint column) {
    g_autofree char *name = short_name(toolkit);
    int width = MAX(cu_text_width(name), cu_text_width(cu_origin_name(toolkit->origin)));
    width = MAX(width, cu_text_width(cu_version_text(toolkit->version).text));
    CU_EACH (const CuComparisonRow *, row, rows) {
        const CuComparedValue *value = &row->values[column];
        width = MAX(width, value->text ? cu_text_width(value->text) +
                                             (value->status == CU_STATUS_MISMATCH) * SIGN_COLUMNS
                                       : 0);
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
    while (end < toolkits->len && ((width += column_width(rows, toolkits->pdata[end], end)) <= page->width ||
                                   !page->width || end == first))
        end++;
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

static GPtrArray *load_uses(CuInventory *inventory, CuCompiler compiler, bool differences_only) {
    GPtrArray *uses = cu_usage_survey(inventory, compiler);
    for (guint i = uses->len; differences_only && i-- > 0;)
        if (!((const CuUse *)uses->pdata[i])->note)
            g_ptr_array_remove_index(uses, i);
    return uses;
}

static void add_use(CuTable *table, const CuContext *context, const CuUse *use) {
    const bool unloadable = use->note && use->status != CU_STATUS_MISMATCH;
    g_autofree char *verdict =
        unloadable ? g_strconcat(cu_sign(CU_SIGN_BAD), " no load", NULL) : cu_status_text(use->status);
    for (CuStage stage = 0; stage < CU_STAGE_COUNT; stage++) {
        const CuUsedFile *file = &use->files[stage];
        g_autofree char *path = cu_context_abbreviate(context, file->path ? file->path : "not found");
        if (stage == CU_STAGE_LINK)
            cu_table_cell(table, unloadable ? CU_ROLE_BAD : cu_status_role(use->status), "%s", verdict);
        else
            cu_table_cell(table, CU_ROLE_STRONG, "%s",
                          stage == CU_STAGE_COMPILE ? cu_component(use->id)->title : "");
        cu_table_cell(table, CU_ROLE_DIM, "%s", cu_stage_name(stage));
        cu_table_cell(table, use->status == CU_STATUS_MISMATCH ? CU_ROLE_BAD : CU_ROLE_PLAIN, "%s",
                      file->path ? cu_version_text(file->version).text : "-");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s",
                      file->toolkit ? cu_version_text(file->toolkit->version).text : "-");
        cu_table_cell(table, CU_ROLE_DIM, "%s", file->path ? file->rule : "");
        cu_table_cell(table, file->path ? CU_ROLE_PLAIN : CU_ROLE_DIM, "%s", path);
    }
}

static void render_uses(CuPage *page, const CuContext *context, const GPtrArray *uses) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "COMPONENT");
    cu_table_column(table, CU_COLUMN_FIXED, "TAKEN BY");
    cu_table_column(table, CU_COLUMN_FIXED, "VERSION");
    cu_table_column(table, CU_COLUMN_FIXED, "CUDA");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "THROUGH");
    cu_table_column(table, CU_COLUMN_PATH, "PATH");
    CU_EACH (const CuUse *, use, uses)
        add_use(table, context, use);
    const char *notes[CU_COMPONENT_COUNT] = {NULL};
    CU_EACH (const CuUse *, use, uses)
        notes[use->id] = use->note;
    cu_render_component_notes(page, cu_sign(CU_SIGN_BAD), CU_ROLE_BAD, notes);
    cu_page_table(page, table);
}

void cu_render_usage(CuPage *page, CuInventory *inventory, bool differences_only) {
    for (CuCompiler compiler = 0; compiler < CU_COMPILER_COUNT; compiler++) {
        g_autoptr(GPtrArray) uses = load_uses(inventory, compiler, differences_only);
        cu_page_gap(page);
        cu_page_line(page, CU_ROLE_HEADING, "A program built here with plain %s", cu_compiler_name(compiler));
        if (uses->len)
            render_uses(page, inventory->context, uses);
        else
            cu_page_line(page, CU_ROLE_DIM, "%s",
                         differences_only ? "No differences." : "It would find no CUDA.");
    }
}

static json_t *use_json(const CuUse *use) {
    json_t *object = json_pack("{ss so so}", "status", cu_status_name(use->status), "note",
                               cu_json_text(use->note), "soname", cu_json_text(use->soname));
    for (CuStage stage = 0; stage < CU_STAGE_COUNT; stage++) {
        const CuUsedFile *file = &use->files[stage];
        json_object_set_new(object, cu_stage_name(stage),
                            !file->path
                                ? json_null()
                                : json_pack("{so so ss ss?}", "path", cu_json_text(file->path), "version",
                                            cu_json_version(file->version), "rule", file->rule, "toolkit",
                                            file->toolkit ? file->toolkit->id : NULL));
    }
    return object;
}

json_t *cu_usage_json(CuInventory *inventory, bool differences_only) {
    json_t *compilers = json_object();
    for (CuCompiler compiler = 0; compiler < CU_COMPILER_COUNT; compiler++) {
        g_autoptr(GPtrArray) uses = load_uses(inventory, compiler, differences_only);
        json_t *components = json_object();
        CU_EACH (const CuUse *, use, uses)
            json_object_set_new(components, cu_component(use->id)->name, use_json(use));
        json_object_set_new(compilers, cu_compiler_name(compiler), components);
    }
    return compilers;
}
