#include "core/base/finding.h"

#include "core/base/text.h"

const char *cu_code_name(CuCode code) {
    static const char *const names[] = {
        [CU_CODE_LIBRARY_NOT_LINKED] = "library-not-linked",
        [CU_CODE_LINK_ORDER] = "link-order",
        [CU_CODE_LIBRARY_NOT_FOUND] = "library-not-found",
        [CU_CODE_HEADER_NOT_FOUND] = "header-not-found",
        [CU_CODE_LIBRARY_SHADOWED] = "library-shadowed",
        [CU_CODE_FALSE_SONAME] = "false-soname",
        [CU_CODE_HEADER_LIBRARY_MISMATCH] = "header-library-mismatch",
        [CU_CODE_COMPILER_HEADER_MISMATCH] = "compiler-header-mismatch",
        [CU_CODE_API_NOT_IN_TOOLKIT] = "api-not-in-toolkit",
        [CU_CODE_TOOLKITS_DISAGREE] = "toolkits-disagree",
        [CU_CODE_BAD_VARIABLE] = "bad-variable",
        [CU_CODE_STALE_BUILD] = "stale-build",
        [CU_CODE_ARCH_UNSUPPORTED] = "arch-unsupported",
        [CU_CODE_NO_KERNEL_IMAGE] = "no-kernel-image",
        [CU_CODE_PTX_TOO_NEW] = "ptx-too-new",
        [CU_CODE_HOST_COMPILER_UNSUPPORTED] = "host-compiler-unsupported",
        [CU_CODE_LIBC_UNSUPPORTED] = "libc-unsupported",
        [CU_CODE_DRIVER_MISSING] = "driver-missing",
        [CU_CODE_DRIVER_TOO_OLD] = "driver-too-old",
        [CU_CODE_DRIVER_MISMATCH] = "driver-mismatch",
        [CU_CODE_STUB_AT_RUNTIME] = "stub-at-runtime",
        [CU_CODE_WHEELS_COLLIDE] = "wheels-collide",
        [CU_CODE_INSTALL_DAMAGED] = "install-damaged",
    };
    return names[code];
}

const char *cu_severity_name(CuSeverity severity) {
    static const char *const names[] = {"info", "warning", "error"};
    return names[severity];
}

static void free_finding(void *data) {
    CuFinding *finding = data;
    g_free(finding->summary);
    g_ptr_array_unref(finding->evidence);
    g_free(finding->fix_text);
    g_free(finding->fix_toolkit);
    g_ptr_array_unref(finding->fix_flags);
    g_free(finding);
}

GPtrArray *cu_findings_new(void) {
    return g_ptr_array_new_with_free_func(free_finding);
}

CuFinding *cu_findings_add(GPtrArray *findings, CuCode code, CuSeverity severity, const char *format, ...) {
    CuFinding *finding = g_new0(CuFinding, 1);
    finding->code = code;
    finding->severity = severity;
    finding->evidence = cu_strings_new();
    finding->fix_flags = cu_strings_new();
    va_list arguments;
    va_start(arguments, format);
    finding->summary = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(findings, finding);
    return finding;
}

void cu_finding_set_fix(CuFinding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(finding->fix_text);
    finding->fix_text = text;
}

bool cu_findings_matter(const GPtrArray *findings) {
    CU_EACH (const CuFinding *, finding, findings)
        if (finding->severity > CU_SEVERITY_INFO)
            return true;
    return false;
}

static json_t *fix_json(const CuFinding *finding) {
    json_t *fix = json_pack("{so}", "text", cu_json_text(finding->fix_text));
    if (finding->fix_toolkit)
        json_object_set_new(fix, "toolkit", cu_json_text(finding->fix_toolkit));
    if (finding->fix_flags->len)
        json_object_set_new(fix, "flags", cu_json_strings(finding->fix_flags));
    return fix;
}

json_t *cu_findings_json(const GPtrArray *findings) {
    json_t *array = json_array();
    CU_EACH (const CuFinding *, finding, findings)
        json_array_append_new(array, json_pack("{ss ss sb so so so}", "code", cu_code_name(finding->code),
                                               "severity", cu_severity_name(finding->severity), "confirmed",
                                               !finding->unconfirmed, "summary",
                                               cu_json_text(finding->summary), "evidence",
                                               cu_json_strings(finding->evidence), "fix", fix_json(finding)));
    return array;
}
