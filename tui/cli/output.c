#include "tui/cli/output.h"

#include "core/base/text.h"
#include "tui/render/findings.h"

#include <sys/ioctl.h>
#include <unistd.h>

CuPage *cu_output_page(void) {
    struct winsize size = {0};
    return cu_page_new(ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0);
}

void cu_output_print(const CuCall *call, const CuPage *page) {
    const CuContext *context = call->context;
    const bool wants_colour =
        !cu_context_get(context, "NO_COLOR") && context->settings->theme != CU_THEME_MONO;
    const bool is_dumb = g_strcmp0(cu_context_get(context, "TERM"), "dumb") == 0;
    cu_page_print(page, stdout, wants_colour && !is_dumb && isatty(STDOUT_FILENO));
}

/* ASCII, so that the C1 controls and direction marks that JSON allows do not reach a terminal. */
enum { JSON_STYLE = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6) };

void cu_output_json(json_t *document) {
    g_autofree char *text = json_dumps(document, JSON_STYLE);
    json_decref(document);
    puts(text ? text : "null");
}

static int print_as_item(const char *text, size_t size, void *data G_GNUC_UNUSED) {
    for (size_t i = 0; i < size; i++) {
        putchar_unlocked(text[i]);
        if (text[i] == '\n')
            fputs("    ", stdout);
    }
    return 0;
}

void cu_output_json_list(const char *key, guint count, CuJsonItem make_item, const void *data, json_t *rest) {
    printf("{\n  \"%s\": [", key);
    for (guint i = 0; i < count && !ferror(stdout); i++) {
        g_autoptr(json_t) item = make_item(data, i);
        fputs(i ? ",\n    " : "\n    ", stdout);
        json_dump_callback(item, print_as_item, NULL, JSON_STYLE);
    }
    fputs("\n  ],", stdout);
    json_dumpf(rest, stdout, JSON_STYLE | JSON_EMBED);
    json_decref(rest);
    puts("}");
}

void cu_output_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = cu_text_printable(raw);
    puts(text);
}

CuExit cu_output_findings(const CuCall *call, const GPtrArray *findings, const char *all_clear) {
    /* Not wrapped, so that a fix can be pasted. */
    g_autoptr(CuPage) page = cu_page_new(0);
    cu_render_findings(page, call->context, findings);
    if (findings->len == 0)
        cu_page_line(page, CU_ROLE_GOOD, "%s", all_clear);
    if (cu_call_has(call, "json"))
        cu_output_json(json_pack("{so}", "findings", cu_render_findings_json(call->context, findings)));
    else
        cu_output_print(call, page);
    return cu_findings_matter(findings) ? CU_EXIT_FOUND : CU_EXIT_DONE;
}
