/* What can be installed: the components, the profiles that group them, and the processors. */
#pragma once

#include "core/base/error.h"

typedef enum {
    CU_PROFILE_MINIMAL,
    CU_PROFILE_DEFAULT,
    CU_PROFILE_FULL,
    CU_PROFILE_NONE, /* only by name */
} CuProfile;

typedef enum {
    CU_SOURCE_CONDA,
    CU_SOURCE_NVIDIA,
    CU_SOURCE_RUNFILE,
} CuSourceId;

typedef enum {
    CU_CPU_X86_64,
    CU_CPU_SBSA,
} CuCpuId;

/* Each ends with NULL, and is in the order of its enum. */
extern const char *const cu_profile_names[];
extern const char *const cu_source_names[];
extern const char *const cu_cpu_names[];

/* The index of NAME in NAMES, or -1 with an error that calls it a KIND and lists the choices. */
int cu_choice_find(const char *const *names, const char *name, const char *kind, GError **error);

/* Packages are listed as words. "a|b" is the first of the two that exists, and "?a" may be absent. */
typedef struct {
    const char *name;
    CuProfile profile; /* the smallest that has it */
    const char *summary;
    const char *conda;
    const char *nvidia;
} CuOffer;

/* The components in a fixed order, then NULL. */
const CuOffer *cu_offer_at(guint index);
const CuOffer *cu_offer_find(const char *name, GError **error);

typedef bool (*CuPackageTest)(const char *name, void *data);
/* Adds to NAMES the packages that WORDS ask for. False, with nothing added, if a required one is absent. */
bool cu_offer_expand(const char *words, CuPackageTest exists, void *data, GPtrArray *names);

/* What each source calls a processor. */
typedef struct {
    const char *subdir;
    const char *redist;
    const char *target;
    const char *runfile_suffix;
    const char *nccl;
} CuCpu;

const CuCpu *cu_cpu(CuCpuId id);
/* This machine's processor, as cu_cpu_names has it. */
const char *cu_cpu_host_name(void);
