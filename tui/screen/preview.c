#include "tui/screen/preview.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "tui/render/toolkits.h"
#include "tui/screen/canvas.h"

#include <string.h>

/* No terminal shows more lines than these. */
enum { MOST_LINES = 150, MOST_BYTES = 1024 * 1024 };

/* Each line of the file is a line of the page. Each span is its role as a digit, its text and a tab. The name
   has the host's, since the machines of a cluster share a home folder. */
static char *preview_path(const CuContext *context) {
    return g_strconcat(context->cache_dir, "/screen-1-", g_get_host_name(), NULL);
}

void cu_preview_save(const CuMachine *machine, int columns) {
    /* The next shell may have another toolkit active. */
    const CuMachine unmarked = {.inventory = machine->inventory, .driver = machine->driver};
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(CuPage) list = cu_page_new_uncut(cu_rect_inside((CuRect){.width = columns}).width);
    cu_render_toolkit_list(list, &unmarked, machine->inventory->toolkits, none);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; list->rows->len && i < MIN(list->lines->len, MOST_LINES); i++) {
        const GPtrArray *line = list->lines->pdata[i];
        CU_EACH (const CuSpan *, span, line)
            g_string_append_printf(text, "%d%s\t", span->role, span->text);
        g_string_append_c(text, '\n');
    }
    const CuContext *context = machine->inventory->context;
    g_autofree char *path = preview_path(context);
    g_autofree char *saved = cu_file_read_head(path, MOST_BYTES);
    if (g_strcmp0(saved, text->str) != 0 && cu_folder_make(context->cache_dir, NULL))
        g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static CuPage *load(const CuContext *context) {
    g_autofree char *path = preview_path(context);
    g_autofree char *text = cu_file_read_head(path, MOST_BYTES);
    CuPage *page = cu_page_new(0);
    for (char *rest = text; rest && *rest;) {
        char *line = strsep(&rest, "\n");
        while (line) {
            const char *span = strsep(&line, "\t");
            const int role = g_ascii_digit_value(*span);
            if (role >= 0 && role < CU_ROLE_COUNT)
                cu_page_add(page, (CuRole)role, "%s", span + 1);
        }
        cu_page_end(page);
    }
    return page;
}

void cu_preview_draw(const CuContext *context, CuRect area) {
    g_autoptr(CuPage) list = load(context);
    CuRect details = area;
    if (list->lines->len) {
        const CuSplit split =
            cu_split_area(area, (CuContent){cu_page_used_width(list), (int)list->lines->len, area.height, 0});
        cu_canvas_frame(split.list, "Toolkits, as last seen", NULL, false);
        cu_canvas_page(cu_rect_inside(split.list), list, 0);
        details = split.details;
    }
    cu_canvas_text(details, 1, 2, CU_ROLE_DIM, "Looking for toolkits...");
}
