/* An install as it is on disk, set against its record. */
#pragma once

#include "core/install/plan.h"
#include "core/install/unpack/contents.h"

/* The key of the files that cuenv adds itself. A package's key always has a dash. */
#define CU_OWN_KEY "cuenv"

typedef struct {
    CuInstallPlan *record;
    char *stamp;        /* of the record, when it was read */
    GHashTable *lists;  /* a package's key to its CuContents; absent if the list is lost */
    GHashTable *intact; /* the keys that passed cu_installed_check */
} CuInstalled;

CuInstalled *cu_installed_load(const char *root, GError **error);
void cu_installed_free(CuInstalled *installed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuInstalled, cu_installed_free)

/* Whether no other cuenv has changed it since it was loaded. */
bool cu_installed_is_current(const CuInstalled *installed);
/* Whether it has the list of every package's files. */
bool cu_installed_is_listed(const CuInstalled *installed);
/* Hashes every file. Adds a finding for each damaged package to FINDINGS, if that is given. */
bool cu_installed_check(CuInstalled *installed, GPtrArray *findings);
/* The files of PACKAGE if they are here and passed the check, or NULL. */
CuContents *cu_installed_intact(const CuInstalled *installed, const CuPackage *package);
/* The files that someone else has put there. */
CuContents *cu_installed_foreign(const CuInstalled *installed);

/* A removal that keeps someone's files marks their folder, so that a later install may move in again. */
bool cu_remains_mark(const char *folder, GError **error);
/* Whether ROOT is absent, or is such a folder. */
bool cu_root_is_vacant(const char *root);
/* The files at a vacant ROOT. */
CuContents *cu_remains_list(const char *root);

/* Where the install at ROOT keeps the list of files with this key. */
char *cu_installed_list_path(const char *root, const char *key);
