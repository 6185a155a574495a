/* Findings: problems with the machine, each with its evidence and its fix. */
#pragma once

#include "core/base/json.h"

typedef enum {
    CU_CODE_LIBRARY_NOT_LINKED,
    CU_CODE_LINK_ORDER,
    CU_CODE_LIBRARY_NOT_FOUND,
    CU_CODE_HEADER_NOT_FOUND,
    CU_CODE_LIBRARY_SHADOWED,
    CU_CODE_FALSE_SONAME,
    CU_CODE_HEADER_LIBRARY_MISMATCH,
    CU_CODE_COMPILER_HEADER_MISMATCH,
    CU_CODE_API_NOT_IN_TOOLKIT,
    CU_CODE_TOOLKITS_DISAGREE,
    CU_CODE_BAD_VARIABLE,
    CU_CODE_STALE_BUILD,
    CU_CODE_ARCH_UNSUPPORTED,
    CU_CODE_NO_KERNEL_IMAGE,
    CU_CODE_PTX_TOO_NEW,
    CU_CODE_HOST_COMPILER_UNSUPPORTED,
    CU_CODE_LIBC_UNSUPPORTED,
    CU_CODE_DRIVER_MISSING,
    CU_CODE_DRIVER_TOO_OLD,
    CU_CODE_DRIVER_MISMATCH,
    CU_CODE_STUB_AT_RUNTIME,
    CU_CODE_WHEELS_COLLIDE,
    CU_CODE_INSTALL_DAMAGED,
} CuCode;

typedef enum {
    CU_SEVERITY_INFO,
    CU_SEVERITY_WARNING,
    CU_SEVERITY_ERROR,
} CuSeverity;

typedef struct {
    CuCode code;
    CuSeverity severity;
    bool unconfirmed; /* drawn from a log's text alone */
    char *summary;
    GPtrArray *evidence;
    char *fix_text;
    char *fix_toolkit;    /* the id of a toolkit under which the failure ends, or NULL */
    GPtrArray *fix_flags; /* flags that end it when added to the failing command */
} CuFinding;

/* An empty list that owns its findings. The root cause goes first. */
GPtrArray *cu_findings_new(void);
/* Appends a finding with this summary, for the caller to complete. */
CuFinding *cu_findings_add(GPtrArray *findings, CuCode code, CuSeverity severity, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Whether any is a warning or an error. */
bool cu_findings_matter(const GPtrArray *findings);
json_t *cu_findings_json(const GPtrArray *findings);

void cu_finding_set_fix(CuFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *cu_code_name(CuCode code);
const char *cu_severity_name(CuSeverity severity);
