/* The programs that use CUDA, as text and as JSON. */
#pragma once

#include "gpu/programs/programs.h"
#include "tui/render/page.h"

#define CU_NO_PROGRAMS "No program is using CUDA."

/* One table, with a row for each CuProgram. */
void cu_render_programs(CuPage *page, const GPtrArray *programs);
/* What its marks mean, and its libraries by where they come from. */
void cu_render_program_sources(CuPage *page, const CuContext *context, const CuProgram *program);
/* A table of its libraries' files. */
void cu_render_program_files(CuPage *page, const CuContext *context, const CuProgram *program);
/* What `cuenv ps --json` prints. */
json_t *cu_render_programs_json(const GPtrArray *programs);
