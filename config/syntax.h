/* The text of a libconfig file, for changes that keep comments. libconfig itself drops them. */
#pragma once

typedef enum {
    CU_EDIT_SET,
    CU_EDIT_ADD,    /* to a list */
    CU_EDIT_REMOVE, /* from a list */
} CuEdit;

/* TEXT with one top-level setting changed. LITERAL is the value as the file should spell it. */
char *cu_syntax_edit(const char *text, CuEdit edit, const char *key, const char *literal);
/* TEXT as every libconfig release accepts it: no comma before a closing bracket, no no-break space, and a
 * final newline. */
char *cu_syntax_tidy(const char *text);
/* VALUE as a string literal. */
char *cu_syntax_quote(const char *value);
