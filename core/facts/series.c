#include "core/facts/releases.h"

static const CuVersion unknown = {0};

static const CuSeries all_series[] = {
#include "core/facts/series.rows"
};

static const CuSeries *const newest = &all_series[G_N_ELEMENTS(all_series) - 1];

static const struct {
    guint first;
    guint last;
    guint arch;
} gpus[] = {
#include "core/facts/gpus.rows"
};

const CuSeries *cu_series_at(guint index) {
    return index < G_N_ELEMENTS(all_series) ? &all_series[index] : NULL;
}

const CuSeries *cu_series_limits(CuVersion version) {
    for (size_t i = G_N_ELEMENTS(all_series); i-- > 0;) {
        const CuVersion name = cu_version_parse(all_series[i].name);
        if (name.part[0] == version.part[0] && name.part[1] <= version.part[1])
            return &all_series[i];
    }
    return NULL;
}

const CuSeries *cu_series_find(CuVersion version) {
    const CuSeries *series = cu_series_limits(version);
    return series && cu_version_starts_with(version, cu_version_parse(series->name)) ? series : NULL;
}

bool cu_series_has_arch(const CuSeries *series, guint arch) {
    for (const guint *known = series->architectures; *known; known++)
        if (*known == arch)
            return true;
    return false;
}

bool cu_series_arch_range(const CuSeries *series, guint *lowest, guint *highest) {
    *lowest = *highest = series->architectures[0];
    for (const guint *known = series->architectures; *known; known++)
        *highest = *known;
    return *lowest != 0;
}

CuVersion cu_series_least_driver(CuVersion version) {
    const CuSeries *series = cu_series_limits(version);
    return series ? cu_version_parse(series->least_driver) : unknown;
}

bool cu_series_range_has(CuSeriesRange range, CuVersion release) {
    const CuVersion series = cu_version_series(release);
    if (!range.first.count || !release.count || cu_version_compare(series, range.first) < 0)
        return false;
    return !range.last.count || cu_version_compare(series, range.last) <= 0;
}

char *cu_series_range_text(CuSeriesRange range) {
    const CuVersionText first = cu_version_text(range.first);
    if (!range.last.count)
        return g_strdup_printf("CUDA %s and later", first.text);
    if (cu_version_compare(range.first, range.last) == 0)
        return g_strdup_printf("CUDA %s", first.text);
    return g_strdup_printf("CUDA %s to %s", first.text, cu_version_text(range.last).text);
}

/* The first series with targets such as sm_90a and sm_100f. */
static CuVersion first_with_suffix(char suffix) {
    if (suffix == 'a')
        return cu_version_parse("12.0");
    return suffix == 'f' ? cu_version_parse("12.9") : unknown;
}

CuSeriesRange cu_series_of_arch(guint arch, char suffix) {
    /* Fermi was dropped before the table begins. */
    if (arch == 20 || arch == 21)
        return (CuSeriesRange){cu_version_parse("3.0"), cu_version_parse("8.0")};
    CuSeriesRange range = {0};
    for (const CuSeries *series = all_series; series <= newest; series++) {
        const CuVersion name = cu_version_parse(series->name);
        if (!cu_series_has_arch(series, arch) || cu_version_compare(name, first_with_suffix(suffix)) < 0)
            continue;
        if (!range.first.count)
            range.first = name;
        range.last = series == newest ? unknown : name;
    }
    return range;
}

CuVersion cu_series_of_ptx(CuVersion ptx) {
    if (ptx.count < 2 || cu_version_compare(ptx, all_series[0].ptx) < 0)
        return unknown;
    for (const CuSeries *series = all_series; series <= newest; series++)
        if (cu_version_compare(series->ptx, ptx) >= 0)
            return cu_version_parse(series->name);
    /* Past the table, the two numbers are taken to go on in step, as they have since CUDA 13.0. */
    const guint major = cu_version_parse(newest->name).part[0] + ptx.part[0] - newest->ptx.part[0];
    return (CuVersion){{major, ptx.part[1]}, 2};
}

/* A driver's first number, its branch, decides what it supports. */
CuSupport cu_support_of_driver(CuVersion driver) {
    CuSupport support = {.at_least = driver.part[0] > newest->own_driver.part[0]};
    for (const CuSeries *series = all_series; series <= newest; series++)
        if (series->own_driver.part[0] <= driver.part[0])
            support.series = cu_version_parse(series->name);
    return support;
}

bool cu_support_lacks_ptx(CuSupport support, CuVersion release) {
    return support.series.count && !support.at_least &&
           cu_version_compare(cu_version_series(release), support.series) > 0;
}

CuVersionText cu_support_text(CuSupport support) {
    CuVersionText text = cu_version_text(support.series);
    if (support.at_least)
        g_strlcat(text.text, " or later", sizeof text.text);
    return text;
}

guint cu_arch_of_pci_id(guint id) {
    for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++)
        if (id >= gpus[i].first && id <= gpus[i].last)
            return gpus[i].arch;
    return 0;
}
