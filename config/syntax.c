#include "config/syntax.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define PUNCTUATION "=:;,()[]{}"

typedef struct {
    const char *start;
    const char *end;
} Token;

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        const char *close = g_str_has_prefix(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (*at == '#' || (at[0] == '/' && at[1] == '/'))
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static Token next_token(const char *after) {
    const char *start = skip_blanks(after);
    const char *end = start;
    if (*start == '"') {
        for (end++; *end && *end != '"'; end++)
            if (*end == '\\' && end[1])
                end++;
        return (Token){start, end + (*end == '"')};
    }
    end += strcspn(start, PUNCTUATION " \t\r\n\f#/\"");
    if (end == start && *end) /* a sign is a token of its own */
        end++;
    return (Token){start, end};
}

static bool is(Token token, const char *text) {
    return (size_t)(token.end - token.start) == strlen(text) && memcmp(token.start, text, strlen(text)) == 0;
}

static bool is_one_of(Token token, const char *signs) {
    return *token.start && strchr(signs, *token.start);
}

/* The whole value that starts with FIRST: a word, adjacent strings, or all up to the matching bracket. */
static Token value_from(Token first) {
    Token last = first;
    int depth = is_one_of(first, "([{");
    while (*last.start && (depth > 0 || (*last.start == '"' && *next_token(last.end).start == '"'))) {
        last = next_token(last.end);
        depth += is_one_of(last, "([{") - is_one_of(last, ")]}");
    }
    return (Token){first.start, last.end};
}

static Token find_value(const char *text, const char *key) {
    for (Token token = next_token(text); *token.start; token = next_token(value_from(token).end))
        if (is(token, key) && is_one_of(next_token(token.end), "=:"))
            return value_from(next_token(next_token(token.end).end));
    return (Token){0};
}

static char *splice(const char *text, Token removed, const char *first, const char *second) {
    return g_strdup_printf("%.*s%s%s%s", (int)(removed.start - text), text, first, second, removed.end);
}

static char *add_item(const char *text, Token list, const char *literal) {
    Token last = next_token(list.start);
    while (next_token(last.end).end < list.end)
        last = next_token(last.end);
    return splice(text, (Token){last.end, last.end}, is_one_of(last, "([,") ? " " : ", ", literal);
}

static char *remove_item(const char *text, Token list, const char *literal) {
    Token before = next_token(list.start);
    for (Token item = next_token(before.end); item.end < list.end;
         before = item, item = next_token(item.end)) {
        if (!is(item, literal))
            continue;
        const Token after = next_token(item.end);
        GString *edited = g_string_new(text);
        if (is(after, ","))
            g_string_erase(edited, after.start - text, 1);
        g_string_erase(edited, item.start - text, item.end - item.start);
        if (!is(after, ",") && is(before, ","))
            g_string_erase(edited, before.start - text, 1);
        return g_string_free(edited, FALSE);
    }
    return g_strdup(text);
}

static char *append_setting(const char *text, CuEdit edit, const char *key, const char *literal) {
    const char *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    GString *edited = g_string_new(text);
    if (*text && !g_str_has_suffix(text, "\n"))
        g_string_append(edited, line_end);
    g_string_append_printf(edited, edit == CU_EDIT_ADD ? "%s = [ %s ];%s" : "%s = %s;%s", key, literal,
                           line_end);
    return g_string_free(edited, FALSE);
}

char *cu_syntax_edit(const char *text, CuEdit edit, const char *key, const char *literal) {
    const Token value = find_value(text, key);
    if (!value.start && edit == CU_EDIT_REMOVE)
        return g_strdup(text);
    if (!value.start)
        return append_setting(text, edit, key, literal);
    if (edit == CU_EDIT_SET)
        return splice(text, value, "", literal);
    if (is_one_of(value, "(["))
        return edit == CU_EDIT_ADD ? add_item(text, value, literal) : remove_item(text, value, literal);
    /* A lone string stands for a list of one. */
    g_autofree char *list = g_strdup_printf("[ %.*s ]", (int)(value.end - value.start), value.start);
    g_autofree char *listed = splice(text, value, "", list);
    const Token whole = find_value(listed, key);
    return edit == CU_EDIT_ADD ? add_item(listed, whole, literal) : remove_item(listed, whole, literal);
}

char *cu_syntax_tidy(const char *text) {
    char *tidy = g_strconcat(text, "\n", NULL);
    if (!strchr(text, '\n'))
        g_strdelimit(tidy, "\r", '\n');
    for (Token token = next_token(tidy); *token.start; token = next_token(token.end)) {
        const char *no_break_space =
            *token.start == '"' ? NULL : g_strstr_len(token.start, token.end - token.start, "\xc2\xa0");
        if (no_break_space) {
            memset(tidy + (no_break_space - tidy), ' ', 2);
            token.end = no_break_space;
        }
        if (is(token, ",") && is_one_of(next_token(token.end), ")]"))
            tidy[token.start - tidy] = ' ';
    }
    return tidy;
}

char *cu_syntax_quote(const char *value) {
    GString *literal = g_string_new("\"");
    for (const char *at = value; *at; at++) {
        if (g_ascii_iscntrl(*at))
            g_string_append_printf(literal, "\\x%02x", (guint)*at);
        else if (*at == '"' || *at == '\\')
            g_string_append_printf(literal, "\\%c", *at);
        else
            g_string_append_c(literal, *at);
    }
    return g_string_free(g_string_append_c(literal, '"'), FALSE);
}
