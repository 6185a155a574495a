/* A case: what the rules know, and the findings so far. What is slow to read is read on first use. */
#pragma once

#include "core/base/files.h"
#include "core/base/finding.h"
#include "core/base/text.h"
#include "core/doctor/log/log.h"
#include "core/doctor/names.h"
#include "core/link/symbols.h"
#include "core/toolkit/driver.h"
#include "core/toolkit/inventory.h"

typedef struct {
    const CuContext *context;
    const char *folder; /* the one that the user named, or the current one */
    CuLog *log;         /* empty outside `explain` */
    GPtrArray *findings;
    CuSeverity severity; /* of what it finds: an error if something has failed, else a warning */

    CuInventory *inventory;
    CuInventory *own_inventory;
    CuDriver *driver;
    CuHistory *history;
    GHashTable *binaries;
    GPtrArray *texts;
} CuDiagnosis;

/* INVENTORY may be NULL. */
CuDiagnosis *cu_diagnosis_new(const CuContext *context, CuInventory *inventory, CuSeverity severity);
void cu_diagnosis_free(CuDiagnosis *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuDiagnosis, cu_diagnosis_free)

CuInventory *cu_diagnosis_inventory(CuDiagnosis *c);
const CuDriver *cu_diagnosis_driver(CuDiagnosis *c);
const CuHistory *cu_diagnosis_history(CuDiagnosis *c);
/* NULL if PATH is NULL or cannot be read. */
const CuBinary *cu_diagnosis_binary(CuDiagnosis *c, const char *path);
bool cu_diagnosis_defines(CuDiagnosis *c, const char *path, const char *symbol);
const CuToolkit *cu_diagnosis_owner(CuDiagnosis *c, const char *path);
/* The toolkit of this shell, or NULL. */
const CuToolkit *cu_diagnosis_active(CuDiagnosis *c);

/* Every string that the rules' helpers give lasts as long as the case. These make such strings. */
const char *cu_diagnosis_keep(CuDiagnosis *c, char *text);
const char *cu_diagnosis_text(CuDiagnosis *c, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *cu_diagnosis_quote(CuDiagnosis *c, const char *word);
const char *cu_diagnosis_parent(CuDiagnosis *c, const char *path);
/* The first few of NAMES, and how many more there are. */
const char *cu_diagnosis_list(CuDiagnosis *c, const GPtrArray *names);

/* The series that a file belongs to: by its toolkit, or else by a version in its path. */
CuVersion cu_diagnosis_release(CuDiagnosis *c, const char *path);
/* "CUDA 12.6", or "an unknown CUDA release". */
const char *cu_diagnosis_release_text(CuDiagnosis *c, CuVersion release);
/* A path with its release and the chain of links that it leads through. */
const char *cu_diagnosis_describe(CuDiagnosis *c, const char *path);
/* A path from the log, which is relative to where its tool ran. */
const char *cu_diagnosis_locate(CuDiagnosis *c, const CuSymptom *symptom, const char *path);

/* Whether the log was written on another machine, so that this shell says nothing about its cause. */
bool cu_diagnosis_is_foreign(CuDiagnosis *c, const CuSymptom *symptom);
/* The programs in the case's folder and its build and bin, for an error that names none. */
GPtrArray *cu_diagnosis_programs(CuDiagnosis *c);
bool cu_diagnosis_has(const CuDiagnosis *c, CuCode code);

#define cu_report(c, code, ...) cu_findings_add((c)->findings, CU_CODE_##code, (c)->severity, __VA_ARGS__)
#define cu_evidence(finding, ...) cu_strings_add((finding)->evidence, __VA_ARGS__)
/* A version as an argument of printf. */
#define CU_V(version) (cu_version_text(version).text)

/* Whether PATH is one that a tool made for a moment, and has deleted. */
bool cu_path_is_temporary(const char *path);
bool cu_is_same_file(const char *left, const char *right);
/* Whether both are known and are different series. */
bool cu_releases_differ(CuVersion left, CuVersion right);
