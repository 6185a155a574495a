/* Results go to standard output, and everything else to standard error. */
#pragma once

#include "tui/cli/command.h"
#include "tui/cli/message.h"

/* A page as wide as the terminal, or without a limit when the output is not one. */
CuPage *cu_output_page(void);
void cu_output_print(const CuCall *call, const CuPage *page);
/* Prints DOCUMENT, which is consumed. */
void cu_output_json(json_t *document);
typedef json_t *(*CuJsonItem)(const void *data, guint index);
/* Prints an object with a list under KEY, and then the members of REST, which is consumed and not empty. The
   list's items are made one at a time, so that it can be longer than memory holds. */
void cu_output_json_list(const char *key, guint count, CuJsonItem make_item, const void *data, json_t *rest);
/* One line of result, made printable. */
void cu_output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints findings as text or JSON, with ALL_CLEAR in place of an empty list, and gives the exit status. */
CuExit cu_output_findings(const CuCall *call, const GPtrArray *findings, const char *all_clear);
