#include "tui/render/page.h"

#include "core/base/text.h"

#include <locale.h>
#include <string.h>

enum { LABEL_WIDTH = 11 };

bool cu_text_is_unicode(void) {
    /* Loaded on demand, because a locale costs the quickest commands a twentieth of their time. */
    static bool loaded;
    if (!loaded)
        setlocale(LC_CTYPE, "");
    loaded = true;
    return g_get_charset(NULL);
}

const char *cu_sign(CuSign sign) {
    static const char *const signs[][2] = {
        [CU_SIGN_OK] = {"+", "✓"},       [CU_SIGN_BAD] = {"x", "✗"},    [CU_SIGN_ACTIVE] = {"*", "●"},
        [CU_SIGN_SELECTED] = {">", "▸"}, [CU_SIGN_MARKED] = {"#", "◆"}, [CU_SIGN_DIFFERS] = {"!", "≠"},
        [CU_SIGN_ELLIPSIS] = {"~", "…"}, [CU_SIGN_DOT] = {"-", "·"},
    };
    return signs[sign][cu_text_is_unicode()];
}

static int letter_width(const char *at) {
    if ((guchar)*at < 0x80)
        return 1;
    const gunichar letter = g_utf8_get_char(at);
    return g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
}

int cu_text_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += letter_width(text);
    return width;
}

const char *cu_text_fit(const char *text, int width) {
    while (*text && (width -= letter_width(text)) >= 0)
        text = g_utf8_next_char(text);
    return text;
}

CuPage *cu_page_new(int width) {
    CuPage *page = g_new(CuPage, 1);
    *page = (CuPage){width, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), -1, NULL};
    return page;
}

CuPage *cu_page_new_uncut(int width) {
    CuPage *page = cu_page_new(width);
    page->rows = g_array_new(FALSE, FALSE, sizeof(guint));
    return page;
}

void cu_page_free(CuPage *page) {
    g_clear_pointer(&page->rows, g_array_unref);
    g_ptr_array_unref(page->lines);
    g_free(page);
}

static GPtrArray *open_line(CuPage *page) {
    if (page->column < 0)
        g_ptr_array_add(page->lines, g_ptr_array_new_with_free_func(g_free));
    page->column = MAX(page->column, 0);
    return page->lines->pdata[page->lines->len - 1];
}

static void add_span(CuPage *page, CuRole role, const char *text, size_t length) {
    CuSpan *span = g_malloc(sizeof *span + length + 1);
    span->role = role;
    memcpy(span->text, text, length);
    span->text[length] = '\0';
    g_ptr_array_add(open_line(page), span);
    page->column += cu_text_width(span->text);
}

G_GNUC_PRINTF(1, 0) static char *format_printable(const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return cu_text_printable(text);
}

void cu_page_add(CuPage *page, CuRole role, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_printable(format, arguments);
    va_end(arguments);
    add_span(page, role, text, strlen(text));
}

void cu_page_end(CuPage *page) {
    open_line(page);
    page->column = -1;
}

const char *cu_text_line_end(const char *text, int room) {
    const char *end = cu_text_fit(text, room);
    if (!*end)
        return end;
    const char *space = memrchr(text, ' ', (size_t)(end - text) + 1);
    if (space && space > text)
        return space;
    const char *slash = memrchr(text, '/', (size_t)(end - text));
    return slash && slash > text ? slash + 1 : end;
}

void cu_page_line(CuPage *page, CuRole role, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_printable(format, arguments);
    va_end(arguments);
    const int indent = MAX(page->column, 0);
    const int room = page->width ? MAX(page->width - indent, CU_LEAST_WRAP_WIDTH) : G_MAXINT;
    for (const char *at = text;;) {
        const char *end = cu_text_line_end(at, room);
        add_span(page, role, at, (size_t)(end - at));
        cu_page_end(page);
        at = end + (*end == ' ');
        if (!*at)
            return;
        cu_page_add(page, CU_ROLE_PLAIN, "%*s", indent, "");
    }
}

void cu_page_label(CuPage *page, const char *label) {
    cu_page_add(page, CU_ROLE_DIM, "%-*s ", LABEL_WIDTH - 1, label);
}

void cu_page_gap(CuPage *page) {
    if (page->lines->len && ((const GPtrArray *)page->lines->pdata[page->lines->len - 1])->len)
        cu_page_end(page);
}

int cu_page_used_width(const CuPage *page) {
    int widest = 0;
    CU_EACH (const GPtrArray *, line, page->lines) {
        int width = 0;
        CU_EACH (const CuSpan *, span, line) {
            width += cu_text_width(span->text);
            const bool is_padding = span->text[strspn(span->text, " ")] == '\0';
            if (!is_padding)
                widest = MAX(widest, width);
        }
    }
    return widest;
}

void cu_page_print(const CuPage *page, FILE *stream, bool colour) {
    static const char *const codes[CU_ROLE_COUNT] = {NULL, "2", "1", "1;36", "36", "32", "33", "1;31"};
    g_autoptr(GString) text = g_string_new(NULL);
    CU_EACH (const GPtrArray *, line, page->lines) {
        CU_EACH (const CuSpan *, span, line) {
            if (colour && codes[span->role])
                g_string_append_printf(text, "\033[%sm%s\033[0m", codes[span->role], span->text);
            else
                g_string_append(text, span->text);
        }
        while (text->len && text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    fputs(text->str, stream);
}
