/* What NVIDIA has published of each CUDA release. What an installed toolkit says of itself outranks this. */
#pragma once

#include "core/base/version.h"
#include "core/facts/components.h"

/* One major.minor series. series.tsv explains each field. */
typedef struct {
    const char *name;
    const char *least_driver;
    CuVersion own_driver;
    CuVersion ptx;
    guint gcc_max;
    guint clang_max;
    guint glibc_max;
    const guint *architectures; /* ends with 0 */
} CuSeries;

/* The series in ascending order, then NULL. */
const CuSeries *cu_series_at(guint index);
/* The series that VERSION belongs to, or NULL. */
const CuSeries *cu_series_find(CuVersion version);
/* The same, but a minor that the table lacks has its predecessor's limits. NULL for an unknown major. */
const CuSeries *cu_series_limits(CuVersion version);
/* Whether a series compiles for sm_ARCH. */
bool cu_series_has_arch(const CuSeries *series, guint arch);
/* The lowest and highest of its architectures. False if they are not known. */
bool cu_series_arch_range(const CuSeries *series, guint *lowest, guint *highest);
/* The oldest driver that runs the programs of VERSION, or unknown. */
CuVersion cu_series_least_driver(CuVersion version);

/* Consecutive series. With no first one, nothing is known. */
typedef struct {
    CuVersion first;
    CuVersion last; /* unknown while it is current */
} CuSeriesRange;

bool cu_series_range_has(CuSeriesRange range, CuVersion release);
/* Such as "CUDA 11.0 to 11.8". */
char *cu_series_range_text(CuSeriesRange range);
/* The series that compile for sm_ARCH. SUFFIX is 'a', 'f' or '\0'. */
CuSeriesRange cu_series_of_arch(guint arch, char suffix);
/* The first series that writes and reads this version of PTX, or unknown. */
CuVersion cu_series_of_ptx(CuVersion ptx);
/* The series whose library has this soname. */
CuSeriesRange cu_series_of_soname(const char *soname);
/* Every soname that a component's library has had, newest first. Empty for one that is released apart. */
GPtrArray *cu_component_sonames(CuComponentId id);

/* The newest series that a driver fully supports. */
typedef struct {
    CuVersion series; /* may be unknown */
    bool at_least;    /* the driver is newer than the table, so it may support a later one */
} CuSupport;

CuSupport cu_support_of_driver(CuVersion driver);
/* Whether the driver is known not to read the PTX that RELEASE writes. */
bool cu_support_lacks_ptx(CuSupport support, CuVersion release);
/* Such as "12.6" or "13.5 or later". */
CuVersionText cu_support_text(CuSupport support);

/* The series that shipped this version of a component: PREFERRED if it may be one of them. Else unknown. */
CuVersion cu_series_of_component(CuComponentId id, CuVersion version, CuVersion preferred);
/* The one release, such as 12.6.3, that has all of these component versions, or unknown. */
CuVersion cu_release_of_components(const CuVersion versions[CU_COMPONENT_COUNT]);
/* The version of a component in the newest release that starts with RELEASE, or unknown. */
CuVersion cu_release_component(CuVersion release, CuComponentId id);

/* The architecture of the NVIDIA GPU with this PCI device id: 90 for sm_90, or 0 if it is not known. */
guint cu_arch_of_pci_id(guint id);
