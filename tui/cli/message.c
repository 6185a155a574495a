#include "tui/cli/message.h"

#include "core/base/text.h"
#include "core/base/url.h"

#include <stdio.h>
#include <string.h>

void cu_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) lines = g_strsplit(raw, "\n", -1);
    g_autoptr(GString) message = g_string_new("cuenv: ");
    for (char **line = lines; *line; line++) {
        g_autofree char *public = strstr(*line, "://") ? cu_url_public(*line) : NULL;
        g_autofree char *text = cu_text_printable(public ? public : *line);
        g_string_append_c(g_string_append(message, text), '\n');
    }
    fputs(message->str, stderr);
}

void cu_say_all(const GPtrArray *messages) {
    CU_EACH (const char *, message, messages)
        cu_say("%s", message);
}
