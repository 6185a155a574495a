#include "tui/render/findings.h"

#include "core/base/text.h"

CuRole cu_severity_role(CuSeverity severity) {
    static const CuRole roles[] = {CU_ROLE_ACCENT, CU_ROLE_WARN, CU_ROLE_BAD};
    return roles[severity];
}

void cu_render_finding(CuPage *page, const CuFinding *finding) {
    cu_page_add(page, cu_severity_role(finding->severity), "%s", cu_severity_name(finding->severity));
    cu_page_line(page, CU_ROLE_DIM, " [%s]%s", cu_code_name(finding->code),
                 finding->unconfirmed ? " unconfirmed" : "");
    cu_page_label(page, "  cause");
    cu_page_line(page, CU_ROLE_STRONG, "%s", finding->summary);
    CU_EACH (const char *, evidence, finding->evidence) {
        cu_page_label(page, evidence == finding->evidence->pdata[0] ? "  evidence" : "");
        cu_page_line(page, CU_ROLE_PLAIN, "%s", evidence);
    }
    g_auto(GStrv) fix = g_strsplit(finding->fix_text ? finding->fix_text : "", "\n", -1);
    for (char **line = fix; *line; line++) {
        cu_page_label(page, line == fix ? "  fix" : "");
        cu_page_line(page, CU_ROLE_GOOD, "%s", *line);
    }
}
