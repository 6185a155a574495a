#include "core/base/text.h"
#include "core/facts/offers.h"
#include "core/facts/releases.h"

#include <string.h>

/* From this major on, a soname no longer has the minor. Before the oldest, none had a CUDA version. */
enum { FIRST_STABLE_MAJOR = 11, OLDEST_MAJOR = 7, IMPLAUSIBLE_MAJOR = 100 };

static const struct {
    const char *library;
    const char *number;
    CuSeriesRange series;
} sonames[] = {
#include "core/facts/sonames.rows"
};

static bool is_released_apart(const char *file_name) {
    const CuOffer *offer = cu_offer_of_file(CU_OFFERED_LIBRARY, file_name);
    return offer && offer->fit == CU_FIT_MAJOR;
}

static CuSeriesRange series_of_major(guint major) {
    CuSeriesRange range = {0};
    for (guint i = 0; cu_series_at(i); i++) {
        const CuVersion name = cu_version_parse(cu_series_at(i)->name);
        if (name.part[0] != major)
            continue;
        if (!range.first.count)
            range.first = name;
        range.last = cu_series_at(i + 1) ? name : (CuVersion){0};
    }
    return range;
}

CuSeriesRange cu_series_of_soname(const char *soname) {
    const char *suffix = strstr(soname, ".so.");
    if (!suffix || is_released_apart(soname))
        return (CuSeriesRange){0};
    suffix += strlen(".so.");
    for (size_t i = 0; i < G_N_ELEMENTS(sonames); i++)
        if (g_str_has_prefix(soname, sonames[i].library) && g_str_equal(suffix, sonames[i].number))
            return sonames[i].series;
    const CuVersion number = cu_version_parse(suffix);
    if (number.count == 2 && number.part[0] >= OLDEST_MAJOR && number.part[0] < IMPLAUSIBLE_MAJOR)
        return (CuSeriesRange){number, number};
    return number.count == 1 ? series_of_major(number.part[0]) : (CuSeriesRange){0};
}

/* START is such as "libcufft.so.". */
static char *soname_in(const CuSeries *series, const char *start) {
    const CuVersion name = cu_version_parse(series->name);
    for (size_t i = 0; i < G_N_ELEMENTS(sonames); i++)
        if (g_str_has_prefix(start, sonames[i].library) && cu_series_range_has(sonames[i].series, name))
            return g_strconcat(start, sonames[i].number, NULL);
    if (name.part[0] < FIRST_STABLE_MAJOR)
        return g_strconcat(start, series->name, NULL);
    return g_strdup_printf("%s%u", start, name.part[0]);
}

GPtrArray *cu_component_sonames(CuComponentId id) {
    GPtrArray *names = cu_strings_new();
    if (!cu_component(id)->library)
        return names;
    g_autofree char *start = g_strconcat("lib", cu_component(id)->library, ".so.", NULL);
    if (is_released_apart(start))
        return names;
    for (guint i = 0; cu_series_at(i); i++) {
        g_autofree char *soname = soname_in(cu_series_at(i), start);
        if (!cu_strings_contain(names, soname))
            g_ptr_array_insert(names, 0, g_steal_pointer(&soname));
    }
    return names;
}
