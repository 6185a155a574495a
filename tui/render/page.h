/* Pages: lines of text with roles instead of colours. The command line prints them and the screen paints
   them. Whatever is added is made printable, so no path or log can steer the terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    CU_ROLE_PLAIN,
    CU_ROLE_DIM,
    CU_ROLE_STRONG,
    CU_ROLE_HEADING,
    CU_ROLE_ACCENT,
    CU_ROLE_GOOD,
    CU_ROLE_WARN,
    CU_ROLE_BAD,
    CU_ROLE_COUNT,
} CuRole;

typedef enum {
    CU_SIGN_OK,
    CU_SIGN_BAD,
    CU_SIGN_ACTIVE,
    CU_SIGN_SELECTED,
    CU_SIGN_MARKED,
    CU_SIGN_DIFFERS,
    CU_SIGN_ELLIPSIS,
    CU_SIGN_DOT,
} CuSign;

/* Text wraps to at least this many columns, even past the edge of its page. */
enum { CU_LEAST_WRAP_WIDTH = 12 };

typedef struct {
    CuRole role;
    char text[];
} CuSpan;

typedef struct {
    int width;        /* in columns; 0 for no limit */
    GPtrArray *lines; /* each a GPtrArray of CuSpan */
    int column;       /* where the open line has got to, or -1 between lines */
    GArray *rows;     /* on an uncut page, the guint index of each table row's first line; otherwise NULL */
} CuPage;

CuPage *cu_page_new(int width);
/* A page for the screen. A table's paths and its last column wrap there, and are never cut. */
CuPage *cu_page_new_uncut(int width);
void cu_page_free(CuPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuPage, cu_page_free)

/* Adds to the open line, or opens one. */
void cu_page_add(CuPage *page, CuRole role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Ends the open line, or adds an empty one. */
void cu_page_end(CuPage *page);
/* Adds text and ends the line. Text past the width wraps to the column where it began. */
void cu_page_line(CuPage *page, CuRole role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Opens a line with a label, padded so that the values after such labels align. */
void cu_page_label(CuPage *page, const char *label);
/* An empty line, unless the page is empty or ends with one. */
void cu_page_gap(CuPage *page);

/* The columns that its longest line takes. */
int cu_page_used_width(const CuPage *page);

void cu_page_print(const CuPage *page, FILE *stream, bool colour);

/* Whether the locale is UTF-8. */
bool cu_text_is_unicode(void);
/* A sign one column wide, in ASCII outside UTF-8. */
const char *cu_sign(CuSign sign);
/* The columns that printable TEXT takes. */
int cu_text_width(const char *text);
/* The end of the longest start of printable TEXT that fits in WIDTH columns. */
const char *cu_text_fit(const char *text, int width);
/* Where a line of ROOM columns ends: at a space if it can, and in a long path after a slash. */
const char *cu_text_line_end(const char *text, int room);
