#include "core/facts/releases.h"

typedef struct {
    CuVersion name;
    CuVersion of[CU_COMPONENT_COUNT];
} Release;

static const Release releases[] = {
#include "core/facts/releases.rows"
};

/* Components that are installed together, as cuBLAS and cuBLASLt are, share the first one's column. */
static CuComponentId column_of(CuComponentId id) {
    CuComponentId first = 0;
    while (!g_str_equal(cu_component(first)->offer, cu_component(id)->offer))
        first++;
    return first;
}

CuVersion cu_release_component(CuVersion release, CuComponentId id) {
    for (size_t i = G_N_ELEMENTS(releases); i-- > 0;)
        if (cu_version_starts_with(releases[i].name, release))
            return releases[i].of[column_of(id)];
    return (CuVersion){0};
}

/* A library can stay unchanged into a series that the table does not have yet. */
static bool may_have_kept(CuVersion later, CuVersion earlier) {
    return later.part[0] == earlier.part[0] && later.part[1] > earlier.part[1] &&
           !cu_release_component(later, CU_CUDART).count;
}

CuVersion cu_series_of_component(CuComponentId id, CuVersion version, CuVersion preferred) {
    const CuTie tie = cu_component(id)->tie;
    if (tie == CU_TIE_SERIES && version.count >= 2)
        return cu_version_series(version);
    CuVersion series = {0};
    if (tie != CU_TIE_RELEASE || version.count < 3)
        return series;
    const CuComponentId column = column_of(id);
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        if (!cu_version_starts_with(releases[i].of[column], version))
            continue;
        series = cu_version_series(releases[i].name);
        if (cu_version_starts_with(preferred, series) || may_have_kept(preferred, series))
            return cu_version_series(preferred);
    }
    return series;
}

static bool has_components(const Release *release, const CuVersion versions[CU_COMPONENT_COUNT]) {
    guint compared = 0;
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        /* Package managers give any release the newest nvJitLink of its major. */
        if (versions[id].count < 3 || !release->of[id].count || id == CU_NVJITLINK)
            continue;
        if (!cu_version_starts_with(release->of[id], versions[id]))
            return false;
        compared++;
    }
    return compared > 0;
}

CuVersion cu_release_of_components(const CuVersion versions[CU_COMPONENT_COUNT]) {
    const Release *match = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        if (!has_components(&releases[i], versions))
            continue;
        if (match)
            return (CuVersion){0};
        match = &releases[i];
    }
    return match ? match->name : (CuVersion){0};
}
