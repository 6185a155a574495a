/* An install plan: the exact files that make up a toolkit. A lock file and an install's record are both
   this, written down. */
#pragma once

#include "core/base/json.h"
#include "core/install/catalog.h"

#define CU_LOCK_NAME "cuenv.lock"

/* Where on this machine a package's files can be taken from. */
typedef enum {
    CU_DONOR_INSTALL,
    CU_DONOR_CONDA_CACHE,
    CU_DONOR_WHEEL,
} CuDonorKind;

typedef struct {
    CuSourceId layout; /* whose kind of archive it is */
    char *name;
    char *version;
    char *url; /* never with credentials; a bare file name for an installer that the user supplied */
    gint64 size;
    char *sha256;   /* of the whole file; NULL until it is fetched, if its publisher gives none */
    char *checksum; /* then an MD5 or SHA-256 of the bytes from checksum_start on, or NULL */
    gint64 checksum_start;
    char *members; /* of a .run installer: the folders to take, as words */
    char *license;
    bool is_host; /* it goes below CU_HOST_FOLDER */
    bool present; /* it is installed already, and need not be fetched */
    char *donor;  /* else the folder to copy it from, or NULL if it is to be fetched */
    CuDonorKind donor_kind;
} CuPackage;

typedef struct {
    CuSourceId source;
    CuCpuId cpu;
    CuVersion release;
    char *origin; /* the channel or mirror, or NULL */
    GPtrArray *components;
    GPtrArray *packages; /* CuPackage; of two with the same file, the earlier one keeps it */
    /* Not part of a lock file: */
    char *root;
    GPtrArray *notes;
    json_t *component_bytes; /* for cu_install_plan_component_bytes */
    bool is_from_cache;      /* it rests on an index that may be up to an hour old */
} CuInstallPlan;

void cu_package_free(CuPackage *package);
CuPackage *cu_package_copy(const CuPackage *package);
/* The name of its archive, borrowed from the URL. */
const char *cu_package_file(const CuPackage *package);
/* Where its files lie below the install: "" for most. */
const char *cu_package_folder(const CuPackage *package);
/* A file name that is the same for the same package in any plan. */
char *cu_package_key(const CuPackage *package);

CuInstallPlan *cu_install_plan_new(void);
void cu_install_plan_free(CuInstallPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuInstallPlan, cu_install_plan_free)

/* Appends a package with no size or hash yet. */
CuPackage *cu_install_plan_add(CuInstallPlan *plan, CuSourceId layout, const char *name, const char *version,
                               const char *url);
CuPackage *cu_install_plan_find(const CuInstallPlan *plan, const char *name);
/* Makes PLAN an addition to INSTALLED, whose packages keep their builds and their order. */
void cu_install_plan_extend(CuInstallPlan *plan, const CuInstallPlan *installed);
bool cu_install_plan_has_same_packages(const CuInstallPlan *left, const CuInstallPlan *right);
/* Refuses names, sizes and hashes that no real package has. */
bool cu_install_plan_check(const CuInstallPlan *plan, GError **error);
gint64 cu_install_plan_download_bytes(const CuInstallPlan *plan);
/* Whether there is no package to add. */
bool cu_install_plan_is_installed(const CuInstallPlan *plan);
/* The size of a component's own archives in this release, whether the plan has it or not. -1 if the source
   lacks it, or would have to be asked more. */
gint64 cu_install_plan_component_bytes(const CuInstallPlan *plan, const CuOffer *offer);
/* An estimate, since no source states unpacked sizes. */
gint64 cu_install_plan_unpacked_bytes(const CuInstallPlan *plan);
