/* Plans as JSON: lock files, the records of installs, and reports. */
#pragma once

#include "core/install/plan.h"

#include <errno.h>

/* The code of the error for a format that is too new. */
#define CU_ERROR_NEWER ENOTSUP

/* Refuses a DOCUMENT whose "format" is not a number from 1 to NEWEST. WHAT names it in the error. */
bool cu_format_check(const json_t *document, int newest, const char *what, GError **error);

/* The text of a lock file. The same plan gives the same bytes. */
char *cu_lock_text(const CuInstallPlan *plan);
CuInstallPlan *cu_lock_load(const char *path, GError **error);
/* Whether PATH is absent, empty or a lock file, or FORCE is set. */
bool cu_lock_may_write(const char *path, bool force, GError **error);
/* The record of the install at ROOT. */
CuInstallPlan *cu_record_load(const char *root, GError **error);

/* A lock file's keys, and what applying the plan here would do. */
json_t *cu_install_plan_json(const CuInstallPlan *plan);
/* Reads either form. WHAT names it in the error. */
CuInstallPlan *cu_install_plan_parse(const json_t *document, const char *what, GError **error);
/* Appends the strings in ARRAY. */
void cu_json_read_strings(const json_t *array, GPtrArray *strings);
