#include "tui/render/consumers.h"

#include "core/base/text.h"
#include "tui/render/table.h"

#define FIXED_NOTE "no variable can change this"

void cu_render_consumer_list(CuPage *page, const GPtrArray *consumers, bool with_reasons) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "  TOOL");
    cu_table_column(table, CU_COLUMN_FIXED, "CUDA");
    cu_table_column(table, CU_COLUMN_FIXED, "ID");
    cu_table_column(table, with_reasons ? CU_COLUMN_PROSE : CU_COLUMN_FIXED, "BECAUSE OF");
    CU_EACH (const CuConsumer *, consumer, consumers) {
        const CuToolkit *toolkit = consumer->toolkit;
        const CuRole role = consumer->disagrees ? CU_ROLE_WARN : CU_ROLE_STRONG;
        cu_table_cell(table, role, "%s %s", consumer->disagrees ? cu_sign(CU_SIGN_DIFFERS) : " ",
                      consumer->title);
        cu_table_cell(table, role, "%s", toolkit ? cu_version_text(toolkit->version).text : "-");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", toolkit ? toolkit->id : "-");
        cu_table_cell(table, consumer->path ? CU_ROLE_PLAIN : CU_ROLE_DIM, "%s%s", consumer->reason,
                      with_reasons && consumer->fixed ? "; " FIXED_NOTE : "");
    }
    cu_page_table(page, table);
}

void cu_render_consumer(CuPage *page, const CuContext *context, const CuConsumer *consumer) {
    g_autofree char *title =
        consumer->toolkit ? cu_toolkit_describe(consumer->toolkit) : g_strdup("no toolkit");
    g_autofree char *path = cu_context_abbreviate(context, consumer->path ? consumer->path : "-");
    cu_page_label(page, "takes");
    cu_page_line(page, consumer->disagrees ? CU_ROLE_WARN : CU_ROLE_STRONG, "%s%s", title,
                 consumer->disagrees ? ", unlike the first tool" : "");
    cu_page_label(page, "because of");
    cu_page_line(page, CU_ROLE_PLAIN, "%s%s", consumer->reason, consumer->fixed ? "; " FIXED_NOTE : "");
    cu_page_label(page, "path");
    cu_page_line(page, CU_ROLE_PLAIN, "%s", path);
    cu_page_label(page, "looks at");
    cu_page_line(page, CU_ROLE_DIM, "%s", consumer->order);
}

void cu_render_agreement(CuPage *page, const GPtrArray *consumers, const CuToolkit *active) {
    bool steerable = false;
    bool fixed = false;
    bool any = false;
    CU_EACH (const CuConsumer *, consumer, consumers) {
        steerable |= consumer->disagrees && !consumer->fixed;
        fixed |= consumer->disagrees && consumer->fixed;
        any |= consumer->toolkit != NULL;
    }
    cu_page_gap(page);
    if (steerable && active && !active->can_compile)
        cu_page_line(page, CU_ROLE_WARN,
                     "%s The active toolkit is runtime-only, so builds take another's nvcc.",
                     cu_sign(CU_SIGN_DIFFERS));
    else if (steerable)
        cu_page_line(page, CU_ROLE_WARN,
                     "%s These tools disagree. `cuenv --select SPEC` steers them to one toolkit.",
                     cu_sign(CU_SIGN_DIFFERS));
    if (fixed)
        cu_page_line(
            page, CU_ROLE_WARN,
            "%s A selection cannot move wheels or a configured build folder: match them, or make them again.",
            cu_sign(CU_SIGN_DIFFERS));
    if (any && !steerable && !fixed)
        cu_page_line(page, CU_ROLE_GOOD, "%s They agree.", cu_sign(CU_SIGN_OK));
    cu_page_line(page, CU_ROLE_DIM, "CMake's answer assumes that a project enables C++ before CUDA.");
}
