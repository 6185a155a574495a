/* The rules, one file for each subject. An `explain` rule starts from the log's symptoms, and a `check` rule
   from the machine alone. doctor.c lists them in the order that puts a root cause first. */
#pragma once

#include "core/doctor/fix.h"
#include "core/doctor/providers.h"
#include "core/doctor/variables.h"
#include "core/link/fatbin.h"
#include "core/link/loader.h"

void cu_explain_missing_toolkit(CuCase *c);
void cu_explain_libdevice(CuCase *c);
void cu_explain_stale_build(CuCase *c);
void cu_explain_releases(CuCase *c);
void cu_explain_compiler(CuCase *c);
void cu_explain_architectures(CuCase *c);
void cu_explain_headers(CuCase *c);
void cu_explain_identifiers(CuCase *c);
void cu_explain_link_search(CuCase *c);
void cu_explain_undefined(CuCase *c);
void cu_explain_sonames(CuCase *c);
void cu_explain_unresolved(CuCase *c);
void cu_explain_cudnn(CuCase *c);
void cu_explain_driver(CuCase *c);
void cu_explain_gpu_code(CuCase *c);

void cu_check_variables(CuCase *c);
void cu_check_driver(CuCase *c);
void cu_check_install(CuCase *c);
void cu_check_sonames(CuCase *c);
void cu_check_compiler(CuCase *c);
void cu_check_agreement(CuCase *c);
void cu_check_wheels(CuCase *c);
void cu_check_build(CuCase *c);

/* What several rules judge alike. Each gives whether it reported something. */

/* All that the loader would object to in TRACE. */
void cu_check_trace(CuCase *c, const GPtrArray *trace);
/* A library that the loader does not find. TRACE, of the file that needs it, may be NULL. */
void cu_report_missing_soname(CuCase *c, const GPtrArray *trace, const char *soname, bool foreign);
bool cu_report_false_soname(CuCase *c, const char *path);
void cu_report_damaged(CuCase *c, const char *path, const char *problem);
void cu_report_stub(CuCase *c, const char *path, const char *rule);
void cu_report_no_driver(CuCase *c, const char *library, bool foreign);
/* Whether the driver runs programs of RELEASE, which WHO was built with. */
bool cu_report_old_driver(CuCase *c, CuVersion release, const char *who);
/* Whether this machine's GPUs and driver run the CODE of the file at PATH. */
bool cu_report_gpu_code(CuCase *c, const char *path, const CuGpuCode *code);
bool cu_report_colliding_wheels(CuCase *c, const char *site);
/* Symbols that USER (may be NULL) needs, and that no library on COMMAND (likewise) defines. */
void cu_report_not_linked(CuCase *c, const GPtrArray *symbols, const char *user, const CuSymptom *symptom);
/* Whether a name is CUDA's, and does not only look so. */
bool cu_is_cuda_symbol(CuCase *c, const char *name);

/* The toolkit under which the first file of TRACE loads with everything resolved, or NULL. */
const CuToolkit *cu_toolkit_that_loads(CuCase *c, const GPtrArray *trace, const char *soname,
                                       const CuToolkit *preferred);
