#include "tui/render/usage.h"

#include "core/base/text.h"
#include "tui/render/table.h"
#include "tui/render/toolkits.h"

/* Such as "the loader takes 10.4.0 of CUDA 13.0". */
static char *describe_stage(const CuUse *use, CuStage stage) {
    const CuUsedFile *file = &use->files[stage];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the %s takes %s", cu_stage_name(stage), cu_version_text(file->version).text);
    if (file->toolkit && !cu_version_starts_with(file->version, cu_version_series(file->toolkit->version)))
        g_string_append_printf(text, " of CUDA %s", cu_version_text(file->toolkit->version).text);
    return g_string_free(text, FALSE);
}

char *cu_use_note(const CuUse *use) {
    if (use->problem == CU_USE_MIXED) {
        g_autofree char *earlier = describe_stage(use, use->earlier);
        g_autofree char *later = describe_stage(use, use->later);
        return g_strdup_printf("%s, but %s", earlier, later);
    }
    if (use->problem == CU_USE_BORROWED)
        return g_strdup_printf("CUDA %s lacks this, so that of %s is taken",
                               cu_version_text(use->base->version).text,
                               cu_version_text(cu_use_first_file(use)->toolkit->version).text);
    if (use->problem == CU_USE_UNLOADABLE)
        return g_strdup_printf("it links, but the loader will not find %s", use->soname);
    return NULL;
}

static GPtrArray *load_uses(CuInventory *inventory, CuCompiler compiler, bool differences_only) {
    GPtrArray *uses = cu_usage_survey(inventory, compiler);
    for (guint i = uses->len; differences_only && i-- > 0;)
        if (((const CuUse *)uses->pdata[i])->problem == CU_USE_FINE)
            g_ptr_array_remove_index(uses, i);
    return uses;
}

static void add_use(CuTable *table, const CuContext *context, const CuUse *use) {
    const bool unloadable = use->problem == CU_USE_UNLOADABLE;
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
        cu_table_cell(table, CU_ROLE_DIM, "%s", cu_search_rule_text(file->found_by).text);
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
    g_autoptr(GPtrArray) owned_notes = cu_strings_new();
    CU_EACH (const CuUse *, use, uses) {
        char *note = cu_use_note(use);
        g_ptr_array_add(owned_notes, note);
        notes[use->id] = note;
    }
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

static json_t *file_json(const CuUsedFile *file) {
    if (!file->path)
        return json_null();
    return json_pack("{so so ss ss?}", "path", cu_json_text(file->path), "version",
                     cu_json_version(file->version), "rule", cu_search_rule_text(file->found_by).text,
                     "toolkit", file->toolkit ? file->toolkit->id : NULL);
}

static json_t *use_json(const CuUse *use) {
    g_autofree char *note = cu_use_note(use);
    json_t *object = json_pack("{ss so so}", "status", cu_status_name(use->status), "note",
                               cu_json_text(note), "soname", cu_json_text(use->soname));
    for (CuStage stage = 0; stage < CU_STAGE_COUNT; stage++)
        json_object_set_new(object, cu_stage_name(stage), file_json(&use->files[stage]));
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
