/* What can be installed: the components, the profiles that group them, and the processors. */
#pragma once

#include "core/base/context.h"
#include "core/base/error.h"
#include "core/facts/downloads.h"
#include "core/facts/offers.h"

typedef enum {
    CU_SOURCE_CONDA,
    CU_SOURCE_NVIDIA,
    CU_SOURCE_RUNFILE,
} CuSourceId;

/* Each ends with NULL, and is in the order of its enum. */
extern const char *const cu_profile_names[];
extern const char *const cu_source_names[];

/* The index of NAME in NAMES, or -1 with an error that calls it a KIND and lists the choices. */
int cu_name_index(const char *const *names, const char *name, const char *kind, GError **error);

/* The components that can be installed, in a fixed order, then NULL. */
const CuOffer *cu_offer_at(guint index);
const CuOffer *cu_offer_find(const char *name, GError **error);

/* The package that has the version of OFFER. */
char *cu_offer_main_package(const CuOffer *offer, CuSourceId source, CuCpuId cpu);

/* Whether NAME is the main package of another component than OFFER. */
bool cu_package_is_anothers(const char *name, CuSourceId source, const CuOffer *offer);

/* One word of --with. */
typedef struct {
    const CuOffer *offer;
    CuVersion version; /* unknown for any */
    char *file;        /* if the word was a file's name, that or its start; else NULL */
} CuWanted;

/* The CuWanted for each word of WITH, which may be NULL. */
GPtrArray *cu_wanted_parse(const char *with, GError **error);
bool cu_wanted_has(const GPtrArray *list, const char *component);
/* The version that was asked for, or unknown. */
CuVersion cu_wanted_version(const GPtrArray *list, const char *component);

typedef bool (*CuPackageTest)(const char *name, void *data);
/* Adds to NAMES the packages that WORDS, a cell of offers.tsv, ask for. If a required one is absent, it adds
   nothing, and sets MISSING, unless that is NULL, to the package's name. */
bool cu_offer_expand(const char *words, CuPackageTest exists, void *data, GPtrArray *names, char **missing);

bool cu_cpu_find(const char *name, CuCpuId *cpu, GError **error);
/* The name of this machine's processor. */
const char *cu_cpu_host_name(const CuContext *context);
