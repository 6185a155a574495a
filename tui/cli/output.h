/* Results go to standard output, and everything else to standard error. */
#pragma once

#include "tui/cli/command.h"

/* A page as wide as the terminal, or without a limit when the output is not one. */
CuPage *cu_output_page(void);
void cu_output_print(const CuCall *call, const CuPage *page);
/* Prints DOCUMENT, which is consumed. */
void cu_output_json(json_t *document);
/* One line of result, made printable. */
void cu_output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints findings as text or JSON, with ALL_CLEAR in place of an empty list, and gives the exit status. */
CuExit cu_output_findings(const CuCall *call, const GPtrArray *findings, const char *all_clear);

/* A message, of one or more lines, on standard error. The secrets of any URL in it are hidden. */
void cu_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void cu_say_all(const GPtrArray *messages);
