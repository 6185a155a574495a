/* Toolkits as text. All of them must be examined. */
#pragma once

#include "core/toolkit/machine.h"
#include "tui/render/page.h"

/* A line of titles, then one line for each. MARKED holds ids, and may be NULL. */
void cu_render_toolkit_list(CuPage *page, const CuMachine *machine, const GPtrArray *toolkits,
                            GHashTable *marked);
void cu_render_toolkit(CuPage *page, const CuMachine *machine, const CuToolkit *toolkit);
/* Where each of its files is. */
void cu_render_toolkit_files(CuPage *page, const CuContext *context, const CuToolkit *toolkit);
/* Components with the same note share a line. NOTES, which may hold NULL, is emptied. */
void cu_render_component_notes(CuPage *page, const char *label, CuRole role,
                               const char *notes[CU_COMPONENT_COUNT]);
/* A line for each mount that was passed over because it does not answer. */
void cu_render_unreachable(CuPage *page);
void cu_render_no_toolkits(CuPage *page);
/* Adds the driver and the GPUs to the open line. */
void cu_render_driver(CuPage *page, const CuDriver *driver);

/* A status with its sign, and its role. */
char *cu_status_text(CuStatus status);
CuRole cu_status_role(CuStatus status);
