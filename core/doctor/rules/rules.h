/* The rules, one file for each subject. An `explain` rule starts from the log's symptoms, and a `check` rule
   from the machine alone. doctor.c lists them in the order that puts a root cause first. */
#pragma once

#include "core/doctor/fix.h"
#include "core/doctor/providers.h"
#include "core/doctor/variables.h"
#include "core/link/fatbin.h"
#include "core/link/loader.h"

void cu_explain_missing_toolkit(CuDiagnosis *c);
void cu_explain_libdevice(CuDiagnosis *c);
void cu_explain_stale_build(CuDiagnosis *c);
void cu_explain_releases(CuDiagnosis *c);
void cu_explain_compiler(CuDiagnosis *c);
void cu_explain_architectures(CuDiagnosis *c);
void cu_explain_headers(CuDiagnosis *c);
void cu_explain_identifiers(CuDiagnosis *c);
void cu_explain_link_search(CuDiagnosis *c);
void cu_explain_undefined(CuDiagnosis *c);
void cu_explain_sonames(CuDiagnosis *c);
void cu_explain_unresolved(CuDiagnosis *c);
void cu_explain_cudnn(CuDiagnosis *c);
void cu_explain_driver(CuDiagnosis *c);
void cu_explain_gpu_code(CuDiagnosis *c);

void cu_check_variables(CuDiagnosis *c);
void cu_check_driver(CuDiagnosis *c);
void cu_check_install(CuDiagnosis *c);
void cu_check_sonames(CuDiagnosis *c);
void cu_check_compiler(CuDiagnosis *c);
void cu_check_agreement(CuDiagnosis *c);
void cu_check_wheels(CuDiagnosis *c);
void cu_check_build(CuDiagnosis *c);

/* What several rules judge alike. Each gives whether it reported something. */

/* All that the loader would object to in TRACE. */
void cu_check_trace(CuDiagnosis *c, const GPtrArray *trace);
/* A library that the loader does not find. TRACE, of the file that needs it, may be NULL. */
void cu_report_missing_soname(CuDiagnosis *c, const GPtrArray *trace, const char *soname, bool foreign);
bool cu_report_false_soname(CuDiagnosis *c, const char *path);
void cu_report_damaged(CuDiagnosis *c, const char *path, const char *problem);
void cu_report_stub(CuDiagnosis *c, const char *path, const char *rule);
void cu_report_no_driver(CuDiagnosis *c, const char *library, bool foreign);
/* Whether the driver runs programs of RELEASE, which WHO was built with. */
bool cu_report_old_driver(CuDiagnosis *c, CuVersion release, const char *who);
/* Whether this machine's GPUs and driver run the CODE of the file at PATH. */
bool cu_report_gpu_code(CuDiagnosis *c, const char *path, const CuGpuCode *code);
bool cu_report_colliding_wheels(CuDiagnosis *c, const char *site);
/* Symbols that USER (may be NULL) needs, and that no library on COMMAND (likewise) defines. */
void cu_report_not_linked(CuDiagnosis *c, const GPtrArray *symbols, const char *user,
                          const CuSymptom *symptom);
/* Whether a name is CUDA's, and does not only look so. */
bool cu_is_cuda_symbol(CuDiagnosis *c, const char *name);

/* The toolkit under which the first file of TRACE loads with everything resolved, or NULL. */
const CuToolkit *cu_toolkit_that_loads(CuDiagnosis *c, const GPtrArray *trace, const char *soname,
                                       const CuToolkit *preferred);
