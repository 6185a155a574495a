#include "core/toolkit/releases.h"

#include <string.h>

/* Drivers are from NVIDIA's release notes and installers, compilers from Spack, Nix and the toolkits' own
   headers, and architectures from CUDA.jl and CMake. */
static const CuSeries all_series[] = {
    {"9.0", "384.81", "384.81", 6, 3, "30 32 35 37 50 52 53 60 61 62 70"},
    {"9.1", "390.46", "390.46", 6, 4, "30 32 35 37 50 52 53 60 61 62 70"},
    {"9.2", "396.26", "396.26", 7, 5, "30 32 35 37 50 52 53 60 61 62 70 72"},
    {"10.0", "410.48", "410.48", 7, 6, "30 32 35 37 50 52 53 60 61 62 70 72 75"},
    {"10.1", "418.39", "418.39", 8, 8, "30 32 35 37 50 52 53 60 61 62 70 72 75"},
    {"10.2", "440.33", "440.33", 8, 8, "30 32 35 37 50 52 53 60 61 62 70 72 75"},
    {"11.0", "450.36.06", "450.36.06", 9, 9, "35 37 50 52 53 60 61 62 70 72 75 80"},
    {"11.1", "450.80.02", "455.23", 10, 10, "35 37 50 52 53 60 61 62 70 72 75 80 86"},
    {"11.2", "450.80.02", "460.27.03", 10, 11, "35 37 50 52 53 60 61 62 70 72 75 80 86"},
    {"11.3", "450.80.02", "465.19.01", 10, 11, "35 37 50 52 53 60 61 62 70 72 75 80 86"},
    {"11.4", "450.80.02", "470.42.01", 11, 12, "35 37 50 52 53 60 61 62 70 72 75 80 86 87"},
    {"11.5", "450.80.02", "495.29.05", 11, 12, "35 37 50 52 53 60 61 62 70 72 75 80 86 87"},
    {"11.6", "450.80.02", "510.39.01", 11, 13, "35 37 50 52 53 60 61 62 70 72 75 80 86 87"},
    {"11.7", "450.80.02", "515.43.04", 11, 13, "35 37 50 52 53 60 61 62 70 72 75 80 86 87"},
    {"11.8", "450.80.02", "520.61.05", 11, 14, "35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.0", "525.60.13", "525.60.13", 12, 14, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.1", "525.60.13", "530.30.02", 12, 15, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.2", "525.60.13", "535.54.03", 12, 16, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.3", "525.60.13", "545.23.06", 12, 16, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.4", "525.60.13", "550.54.14", 13, 17, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.5", "525.60.13", "555.42.02", 13, 17, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.6", "525.60.13", "560.28.03", 13, 18, "50 52 53 60 61 62 70 72 75 80 86 87 89 90"},
    {"12.8", "525.60.13", "570.26", 14, 19, "50 52 53 60 61 62 70 72 75 80 86 87 89 90 100 101 120"},
    {"12.9", "525.60.13", "575.51.03", 14, 19,
     "50 52 53 60 61 62 70 72 75 80 86 87 89 90 100 101 103 120 121"},
    {"13.0", "580", "580.65.06", 15, 20, "75 80 86 87 88 89 90 100 103 110 120 121"},
    {"13.1", "580", "590.44.01", 15, 21, "75 80 86 87 88 89 90 100 103 110 120 121"},
    {"13.2", "580", "595.45.04", 15, 21, "75 80 86 87 88 89 90 100 103 110 120 121"},
    {"13.3", "580", "610.43.02", 15, 21, "75 80 86 87 88 89 90 100 103 110 120 121"},
    {"13.4", "580", NULL, 16, 22, "75 80 86 87 88 89 90 100 103 110 120 121"},
    {"13.5", "580", NULL, 16, 22, NULL},
};

static const CuComponentId columns[] = {CU_CUDART, CU_NVCC,     CU_NVRTC,    CU_CUBLAS,   CU_CUFFT,
                                        CU_CURAND, CU_CUSPARSE, CU_CUSOLVER, CU_NVJITLINK};

typedef struct {
    const char *name;
    const char *versions; /* in the order of `columns` */
} Release;

/* From NVIDIA's manifests of redistributable archives. */
static const Release releases[] = {
    {"11.4.2", "11.4.108 11.4.120 11.4.120 11.6.1.51 10.5.2.100 10.2.5.120 11.6.0.120 11.2.0.120"},
    {"11.4.3", "11.4.148 11.4.152 11.4.152 11.6.5.2 10.5.2.100 10.2.5.120 11.6.0.120 11.2.0.120"},
    {"11.4.4", "11.4.148 11.4.152 11.4.152 11.6.5.2 10.5.2.100 10.2.5.120 11.6.0.120 11.2.0.120"},
    {"11.5.0", "11.5.50 11.5.50 11.5.50 11.7.3.1 10.6.0.54 10.2.6.48 11.7.0.31 11.2.1.48"},
    {"11.5.1", "11.5.117 11.5.119 11.5.119 11.7.4.6 10.6.0.107 10.2.7.107 11.7.0.107 11.3.2.107"},
    {"11.5.2", "11.5.117 11.5.119 11.5.119 11.7.4.6 10.6.0.107 10.2.7.107 11.7.0.107 11.3.2.107"},
    {"11.6.0", "11.6.55 11.6.55 11.6.55 11.8.1.74 10.7.0.55 10.2.9.55 11.7.1.55 11.3.2.55"},
    {"11.6.1", "11.6.55 11.6.112 11.6.112 11.8.1.74 10.7.1.112 10.2.9.55 11.7.2.112 11.3.3.112"},
    {"11.6.2", "11.6.55 11.6.124 11.6.124 11.9.2.110 10.7.2.124 10.2.9.124 11.7.2.124 11.3.4.124"},
    {"11.7.0", "11.7.60 11.7.64 11.7.50 11.10.1.25 10.7.2.50 10.2.10.50 11.7.3.50 11.3.5.50"},
    {"11.7.1", "11.7.99 11.7.99 11.7.99 11.10.3.66 10.7.2.91 10.2.10.91 11.7.4.91 11.4.0.1"},
    {"11.8.0", "11.8.89 11.8.89 11.8.89 11.11.3.6 10.9.0.58 10.3.0.86 11.7.5.86 11.4.1.48"},
    {"12.0.0", "12.0.107 12.0.76 12.0.76 12.0.1.189 11.0.0.21 10.3.1.50 12.0.0.76 11.4.2.57 12.0.76"},
    {"12.0.1", "12.0.146 12.0.140 12.0.140 12.0.2.224 11.0.1.95 10.3.1.124 12.0.1.140 11.4.3.1 12.0.140"},
    {"12.1.0", "12.1.55 12.1.66 12.1.55 12.1.0.26 11.0.2.4 10.3.2.56 12.0.2.55 11.4.4.55 12.1.55"},
    {"12.1.1", "12.1.105 12.1.105 12.1.105 12.1.3.1 11.0.2.54 10.3.2.106 12.1.0.106 11.4.5.107 12.1.105"},
    {"12.2.0", "12.2.53 12.2.91 12.2.91 12.2.1.16 11.0.8.15 10.3.3.53 12.1.1.53 11.5.0.53 12.2.91"},
    {"12.2.1", "12.2.128 12.2.128 12.2.128 12.2.4.5 11.0.8.91 10.3.3.129 12.1.2.129 11.5.1.129 12.2.128"},
    {"12.2.2", "12.2.140 12.2.140 12.2.140 12.2.5.6 11.0.8.103 10.3.3.141 12.1.2.141 11.5.2.141 12.2.140"},
    {"12.3.0", "12.3.52 12.3.52 12.3.52 12.3.2.9 11.0.11.19 10.3.4.52 12.1.3.153 11.5.3.52 12.3.52"},
    {"12.3.1", "12.3.101 12.3.103 12.3.103 12.3.4.1 11.0.12.1 10.3.4.101 12.2.0.103 11.5.4.101 12.3.101"},
    {"12.3.2", "12.3.101 12.3.107 12.3.107 12.3.4.1 11.0.12.1 10.3.4.107 12.2.0.103 11.5.4.101 12.3.101"},
    {"12.4.0", "12.4.99 12.4.99 12.4.99 12.4.2.65 11.2.0.44 10.3.5.119 12.3.0.142 11.6.0.99 12.4.99"},
    {"12.4.1", "12.4.127 12.4.131 12.4.127 12.4.5.8 11.2.1.3 10.3.5.147 12.3.1.170 11.6.1.9 12.4.127"},
    {"12.5.0", "12.5.39 12.5.40 12.5.40 12.5.2.13 11.2.3.18 10.3.6.39 12.4.1.24 11.6.2.40 12.5.40"},
    {"12.5.1", "12.5.82 12.5.82 12.5.82 12.5.3.2 11.2.3.61 10.3.6.82 12.5.1.3 11.6.3.83 12.5.82"},
    {"12.6.0", "12.6.37 12.6.20 12.6.20 12.6.0.22 11.2.6.28 10.3.7.37 12.5.2.23 11.6.4.38 12.6.20"},
    {"12.6.1", "12.6.68 12.6.68 12.6.68 12.6.1.4 11.2.6.59 10.3.7.68 12.5.3.3 11.6.4.69 12.6.68"},
    {"12.6.2", "12.6.77 12.6.77 12.6.77 12.6.3.3 11.3.0.4 10.3.7.77 12.5.4.2 11.7.1.2 12.6.77"},
    {"12.6.3", "12.6.77 12.6.85 12.6.85 12.6.4.1 11.3.0.4 10.3.7.77 12.5.4.2 11.7.1.2 12.6.85"},
    {"12.8.0", "12.8.57 12.8.61 12.8.61 12.8.3.14 11.3.3.41 10.3.9.55 12.5.7.53 11.7.2.55 12.8.61"},
    {"12.8.1", "12.8.90 12.8.93 12.8.93 12.8.4.1 11.3.3.83 10.3.9.90 12.5.8.93 11.7.3.90 12.8.93"},
    {"12.9.0", "12.9.37 12.9.41 12.9.41 12.9.0.13 11.4.0.6 10.3.10.19 12.5.9.5 11.7.4.40 12.9.41"},
    {"12.9.1", "12.9.79 12.9.86 12.9.86 12.9.1.4 11.4.1.4 10.3.10.19 12.5.10.65 11.7.5.82 12.9.86"},
    {"13.0.0", "13.0.48 13.0.48 13.0.48 13.0.0.19 12.0.0.15 10.4.0.35 12.6.2.49 12.0.3.29 13.0.39"},
    {"13.0.1", "13.0.88 13.0.88 13.0.88 13.0.2.14 12.0.0.61 10.4.0.35 12.6.3.3 12.0.4.66 13.0.88"},
    {"13.0.2", "13.0.96 13.0.88 13.0.88 13.1.0.3 12.0.0.61 10.4.0.35 12.6.3.3 12.0.4.66 13.0.88"},
};

const CuSeries *cu_series_at(guint index) {
    return index < G_N_ELEMENTS(all_series) ? &all_series[index] : NULL;
}

const CuSeries *cu_series_find(CuVersion version) {
    for (const CuSeries *series = all_series; series < all_series + G_N_ELEMENTS(all_series); series++)
        if (cu_version_starts_with(version, cu_version_parse(series->name)))
            return series;
    return NULL;
}

static guint next_arch(const char **list) {
    char *end = NULL;
    const guint arch = *list ? (guint)g_ascii_strtoull(*list, &end, 10) : 0;
    *list = end;
    return arch;
}

bool cu_series_has_arch(const CuSeries *series, guint arch) {
    const char *list = series->architectures;
    for (guint known = 0; (known = next_arch(&list));)
        if (known == arch)
            return true;
    return false;
}

bool cu_series_arch_range(const CuSeries *series, guint *lowest, guint *highest) {
    const char *list = series->architectures;
    *lowest = *highest = next_arch(&list);
    for (guint known = 0; (known = next_arch(&list));)
        *highest = known;
    return *lowest != 0;
}

CuVersion cu_series_least_driver(CuVersion version) {
    CuVersion least = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(all_series); i++) {
        const CuVersion name = cu_version_parse(all_series[i].name);
        if (name.part[0] == version.part[0] && name.part[1] <= version.part[1])
            least = cu_version_parse(all_series[i].least_driver);
    }
    return least;
}

CuVersion cu_series_of_driver(CuVersion driver) {
    CuVersion newest = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(all_series); i++)
        if (all_series[i].own_driver &&
            cu_version_scan(all_series[i].own_driver, NULL).part[0] <= driver.part[0])
            newest = cu_version_parse(all_series[i].name);
    return newest;
}

static CuVersion version_in(const Release *release, CuComponentId id) {
    const char *at = release->versions;
    for (size_t i = 0; at && i < G_N_ELEMENTS(columns); i++) {
        if (columns[i] == (id == CU_CUBLASLT ? CU_CUBLAS : id))
            return cu_version_scan(at + (*at == ' '), NULL);
        at = strchr(at + 1, ' ');
    }
    return (CuVersion){0};
}

CuVersion cu_series_of_component(CuComponentId id, CuVersion version, CuVersion preferred) {
    const CuTie tie = cu_component(id)->tie;
    if (tie == CU_TIE_SERIES && version.count >= 2)
        return cu_version_series(version);
    CuVersion series = {0};
    for (size_t i = 0; tie == CU_TIE_RELEASE && version.count >= 3 && i < G_N_ELEMENTS(releases); i++) {
        if (!cu_version_starts_with(version_in(&releases[i], id), version))
            continue;
        series = cu_version_series(cu_version_parse(releases[i].name));
        if (cu_version_starts_with(preferred, series))
            break;
    }
    return series;
}

static bool has_components(const Release *release, const CuVersion versions[CU_COMPONENT_COUNT]) {
    guint compared = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const CuComponentId id = columns[i];
        if (versions[id].count < 3 || id == CU_NVJITLINK)
            continue;
        if (!cu_version_starts_with(version_in(release, id), versions[id]))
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
    return match ? cu_version_parse(match->name) : (CuVersion){0};
}

CuVersion cu_release_component(CuVersion release, CuComponentId id) {
    for (size_t i = G_N_ELEMENTS(releases); i-- > 0;)
        if (cu_version_starts_with(cu_version_parse(releases[i].name), release))
            return version_in(&releases[i], id);
    return (CuVersion){0};
}
