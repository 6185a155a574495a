/* What NVIDIA has published of each CUDA release. What an installed toolkit says of itself outranks this. */
#pragma once

#include "core/base/version.h"
#include "core/facts/components.h"

/* One major.minor series. */
typedef struct {
    const char *name;
    const char *least_driver; /* the oldest driver that runs its programs */
    const char *own_driver;   /* the first that knows all of it, its PTX included; NULL if not known */
    guint gcc_max;
    guint clang_max;
    const char *architectures; /* the sm_ numbers it compiles for, ascending; NULL if not known */
} CuSeries;

/* The series that VERSION belongs to, or NULL. */
const CuSeries *cu_series_find(CuVersion version);
/* The series in ascending order, then NULL. */
const CuSeries *cu_series_at(guint index);
/* Whether a series compiles for sm_ARCH. */
bool cu_series_has_arch(const CuSeries *series, guint arch);
/* The lowest and highest of its architectures. False if they are not known. */
bool cu_series_arch_range(const CuSeries *series, guint *lowest, guint *highest);
/* The oldest driver for VERSION, also for a later minor than the table has. */
CuVersion cu_series_least_driver(CuVersion version);
/* The newest series that a driver fully supports, or unknown. */
CuVersion cu_series_of_driver(CuVersion driver);

/* The series that shipped this version of a component: PREFERRED if it is one of them. Else unknown. */
CuVersion cu_series_of_component(CuComponentId id, CuVersion version, CuVersion preferred);
/* The one release, such as 12.6.3, that has all of these component versions, or unknown. */
CuVersion cu_release_of_components(const CuVersion versions[CU_COMPONENT_COUNT]);
/* The version of a component in the newest release that starts with RELEASE, or unknown. */
CuVersion cu_release_component(CuVersion release, CuComponentId id);
