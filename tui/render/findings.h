/* Findings in words. CONTEXT says which shell the commands in a fix are for. */
#pragma once

#include "core/base/context.h"
#include "core/base/finding.h"
#include "tui/render/page.h"

CuRole cu_severity_role(CuSeverity severity);
/* What a step does, and its command, which is empty for advice that has none. */
char *cu_render_step_sentence(const CuFixStep *step);
char *cu_render_step_command(const CuContext *context, const CuFixStep *step);
/* The steps of a fix: each a sentence, and then its command on a line of its own. */
char *cu_render_fix(const CuContext *context, const CuFinding *finding);
/* The cause, the evidence and the fix. */
void cu_render_finding_details(CuPage *page, const CuContext *context, const CuFinding *finding);
/* The same for each, with a gap between them. */
void cu_render_findings(CuPage *page, const CuContext *context, const GPtrArray *findings);
/* The array that --json prints. */
json_t *cu_render_findings_json(const CuContext *context, const GPtrArray *findings);
