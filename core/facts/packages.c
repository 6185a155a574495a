#include "core/facts/packages.h"

#include "core/base/text.h"
#include "core/facts/releases.h"

#include <string.h>

enum { OLDEST_WHEELS = 11, FIRST_UNTAGGED_WHEELS = 13 };

static const CuKnownPackage packages[] = {
#include "core/facts/packages.rows"
};

static const CuWheel wheels[] = {
#include "core/facts/wheels.rows"
};

static const CuTorchBuild torch_builds[] = {
#include "core/facts/torch_builds.rows"
};

const CuKnownPackage *cu_known_package(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (cu_text_matches(name, packages[i].names))
            return &packages[i];
    return NULL;
}

const CuKnownPackage *cu_known_package_of_part(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (cu_text_matches(name, packages[i].parts))
            return &packages[i];
    return NULL;
}

const char *cu_known_package_build(const CuKnownPackage *known, guint major) {
    if (known && major == 12)
        return known->for_12;
    return known && major == 13 ? known->for_13 : NULL;
}

const CuWheel *cu_wheel_of_library(const char *name) {
    const char *stem = g_str_has_prefix(name, "lib") ? name + strlen("lib") : name;
    for (const CuWheel *wheel = wheels; wheel < wheels + G_N_ELEMENTS(wheels); wheel++) {
        const char *rest = g_str_has_prefix(stem, wheel->library) ? stem + strlen(wheel->library) : NULL;
        if ((rest && (!*rest || g_str_has_prefix(rest, ".so"))) || cu_text_matches(name, wheel->others))
            return wheel;
    }
    return NULL;
}

char *cu_wheel_name(const CuWheel *wheel, guint major) {
    if (g_str_equal(wheel->library, "nvinfer"))
        return g_strdup_printf("%s-cu%u-libs", wheel->wheel, major);
    if (major >= FIRST_UNTAGGED_WHEELS && !wheel->tagged)
        return g_strdup(wheel->wheel);
    /* NVVM came with the compiler's wheel until it had one of its own. */
    const char *stem = g_str_equal(wheel->library, "nvvm") ? "nvidia-cuda-nvcc" : wheel->wheel;
    return g_strdup_printf("%s-cu%u", stem, major);
}

char *cu_wheel_soname(const CuWheel *wheel, CuVersion cuda) {
    if (wheel->number)
        return g_strdup_printf("lib%s.so.%u", wheel->library, wheel->number);
    g_autofree char *file = g_strdup_printf("lib%s.so", wheel->library);
    const CuComponentId id = cu_component_of_library(file);
    if (id == CU_COMPONENT_COUNT || !cuda.count)
        return NULL;
    /* The newest first, so that a bare major gets the soname of its last series. */
    g_autoptr(GPtrArray) sonames = cu_component_sonames(id);
    CU_EACH (const char *, soname, sonames) {
        const CuSeriesRange range = cu_series_of_soname(soname);
        if (cu_series_range_has(range, cuda) || cu_version_starts_with(range.first, cuda))
            return g_strdup(soname);
    }
    return NULL;
}

const CuWheel *cu_wheel_of_distribution(const char *name) {
    for (const CuWheel *wheel = wheels; wheel < wheels + G_N_ELEMENTS(wheels); wheel++) {
        if (!g_str_has_prefix(name, wheel->wheel))
            continue;
        const char *tag = strstr(name, "-cu1");
        const guint major = tag ? cu_version_scan(tag + strlen("-cu"), NULL).part[0] : FIRST_UNTAGGED_WHEELS;
        g_autofree char *expected = cu_wheel_name(wheel, major);
        if (major >= OLDEST_WHEELS && g_str_equal(name, expected))
            return wheel;
    }
    return NULL;
}

const CuTorchBuild *cu_torch_build_at(guint index) {
    return index < G_N_ELEMENTS(torch_builds) ? &torch_builds[index] : NULL;
}

const CuTorchBuild *cu_torch_build_find(CuVersion torch) {
    for (size_t i = 0; i < G_N_ELEMENTS(torch_builds); i++)
        if (cu_version_starts_with(torch, torch_builds[i].series))
            return &torch_builds[i];
    return NULL;
}
