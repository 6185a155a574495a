/* Findings as text. */
#pragma once

#include "core/base/finding.h"
#include "tui/render/page.h"

CuRole cu_severity_role(CuSeverity severity);
/* The cause, the evidence and the fix. */
void cu_render_finding(CuPage *page, const CuFinding *finding);
