#include "core/doctor/names.h"

#include "core/base/files.h"
#include "core/toolkit/component.h"
#include "core/toolkit/releases.h"

#include <string.h>

/* The first that fits decides, so a longer prefix comes before its start. */
static const CuFamily families[] = {
    {"cublasLt", "cublasLt", "cublasLt", true},
    {"cublas", "cublas", "cublas", true},
    {"cufft", "cufft", "cufft", true},
    {"curand", "curand", "curand", true},
    {"cusparseLt", "cusparseLt", "cusparseLt", false},
    {"cusparse", "cusparse", "cusparse", true},
    {"cusolverMg", "cusolverMg", "cusolverMg", true},
    {"cusolver", "cusolver", "cusolver", true},
    {"cudnn", "cudnn", "cudnn", false},
    {"cudss", "cudss", "cudss", false},
    {"cupti", "cupti", "cupti", false},
    {"cutensor", "cutensor", "cutensor", false},
    {"cuFile", "cufile", "cufile", false},
    {"culibos", "culibos", "culibos", false},
    {"cuda", "cudart", "cuda_", true},
    {"__cuda", "cudart", "cuda_", false},
    {"cu", "cuda", "cuda.h", true},
    {"nccl", "nccl", "nccl", false},
    {"nppi", "nppi", "nppi", false},
    {"npps", "npps", "npps", false},
    {"npp", "nppc", "npp", false},
    {"nvrtc", "nvrtc", "nvrtc", true},
    {"nvJitLink", "nvJitLink", "nvJitLink", true},
    {"__nvJitLink", "nvJitLink", "nvJitLink", false},
    {"nvFatbin", "nvfatbin", "nvFatbin", false},
    {"nvjpeg", "nvjpeg", "nvjpeg", false},
    {"nvml", "nvidia-ml", "nvml", false},
    {"nvtx", "nvToolsExt", "nvToolsExt", false},
    {"nvvm", "nvvm", "nvvm", false},
    {"nvPTXCompiler", "nvptxcompiler", "nvPTXCompiler", false},
};

/* Functions and types go on with a capital, as in cufftPlan1d, and constants are as CUFFT_SUCCESS. */
static bool is_of_family(const char *name, const char *prefix) {
    const bool is_constant = g_ascii_isupper(name[0]);
    for (; *prefix; prefix++, name++)
        if (*name != (is_constant ? g_ascii_toupper(*prefix) : *prefix))
            return false;
    return is_constant ? *name == '_' : g_ascii_isupper(*name);
}

const CuFamily *cu_family_of_name(const char *name) {
    for (size_t i = 0; strchr("cnCN_", name[0]) && i < G_N_ELEMENTS(families); i++)
        if (is_of_family(name, families[i].prefix))
            return &families[i];
    return NULL;
}

const CuFamily *cu_family_of_header(const char *header) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(header, families[i].header))
            return &families[i];
    return NULL;
}

char *cu_library_stem(const char *name) {
    name = cu_path_name(name);
    name += g_str_has_prefix(name, "-l:") ? strlen("-l:") : 0;
    name += g_str_has_prefix(name, "-l") ? strlen("-l") : g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    char *stem = g_strndup(name, strcspn(name, "."));
    char *variant = strstr(stem, "_static");
    if (variant)
        *variant = '\0';
    return stem;
}

bool cu_is_driver_library(const char *name) {
    return g_str_has_prefix(name, "libcuda.") || g_str_has_prefix(name, "libnvidia-") ||
           g_str_has_prefix(name, "libnvcuvid.");
}

bool cu_is_nvidia_library(const char *name) {
    return cu_is_driver_library(name) || cu_is_cuda_library(name);
}

/* A soname does not name its release: CUDA 12 has cuFFT 11 and cuRAND 10. Read from NVIDIA's archives. */
static const struct {
    char start[12];
    char number[6];
    char first[6];
    char last[6];
} sonames[] = {
    {"libcudart", "11.0", "11.0", "11.8"}, {"libnvrtc.", "11.2", "11.2", "11.8"},
    {"libcublas", "10", "10.1", "10.2"},   {"libcufft", "10", "10.1", "11.8"},
    {"libcufft", "11", "12.0", "12.9"},    {"libcufft", "12", "13.0", ""},
    {"libcurand", "10", "10.1", ""},       {"libcusparse", "10", "10.1", "10.2"},
    {"libcusparse", "12", "12.0", ""},     {"libcusolver", "10", "10.1", "11.0"},
    {"libcusolver", "11", "11.1", "12.9"}, {"libcusolver", "12", "13.0", ""},
    {"libnvToolsE", "1", "9.0", "12.8"},   {"libnvvm", "4", "11.2", ""},
};

static CuReleaseRange releases_of_major(guint major) {
    CuReleaseRange range = {0};
    const CuSeries *series = NULL;
    for (guint i = 0; (series = cu_series_at(i)); i++) {
        const CuVersion name = cu_version_parse(series->name);
        if (name.part[0] == major && !range.first.count)
            range.first = name;
        if (name.part[0] == major)
            range.last = cu_series_at(i + 1) ? name : (CuVersion){0};
    }
    return range;
}

CuReleaseRange cu_soname_releases(const char *soname) {
    static const char *const released_apart[] = {"libcudnn", "libnccl",    "libcutensor", "libcusparseLt",
                                                 "libcudss", "libnvshmem", "libcufile"};
    const char *suffix = strstr(soname, ".so.");
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(released_apart); i++)
        suffix = g_str_has_prefix(soname, released_apart[i]) ? NULL : suffix;
    if (!suffix)
        return (CuReleaseRange){0};
    suffix += strlen(".so.");
    for (size_t i = 0; i < G_N_ELEMENTS(sonames); i++)
        if (g_str_has_prefix(soname, sonames[i].start) && g_str_equal(suffix, sonames[i].number))
            return (CuReleaseRange){cu_version_parse(sonames[i].first), cu_version_parse(sonames[i].last)};
    const CuVersion number = cu_version_parse(suffix);
    if (number.count == 2 && number.part[0] >= 7 && number.part[0] < 100)
        return (CuReleaseRange){number, number};
    return number.count == 1 ? releases_of_major(number.part[0]) : (CuReleaseRange){0};
}

char *cu_release_range_text(CuReleaseRange range) {
    const CuVersionText first = cu_version_text(range.first);
    if (!range.last.count)
        return g_strdup_printf("CUDA %s and later", first.text);
    return cu_version_compare(range.first, range.last) == 0
               ? g_strdup_printf("CUDA %s", first.text)
               : g_strdup_printf("CUDA %s to %s", first.text, cu_version_text(range.last).text);
}

bool cu_release_range_has(CuReleaseRange range, CuVersion release) {
    const CuVersion series = cu_version_series(release);
    return range.first.count && release.count && cu_version_compare(series, range.first) >= 0 &&
           (!range.last.count || cu_version_compare(series, range.last) <= 0);
}

/* PTX 7.N came with CUDA 11.N, 8.N with 12.N and 9.N with 13.N, but for these. */
CuVersion cu_ptx_release(CuVersion ptx) {
    static const char exceptions[][2][6] = {{"6.0", "9.0"},  {"6.1", "9.1"},  {"6.2", "9.2"},
                                            {"6.3", "10.0"}, {"6.4", "10.1"}, {"6.5", "10.2"},
                                            {"8.6", "12.8"}, {"8.7", "12.8"}, {"8.8", "12.9"}};
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++)
        if (cu_version_starts_with(ptx, cu_version_parse(exceptions[i][0])))
            return cu_version_parse(exceptions[i][1]);
    return ptx.count >= 2 && ptx.part[0] >= 7 ? (CuVersion){{ptx.part[0] + 4, ptx.part[1]}, 2}
                                              : (CuVersion){0};
}

CuReleaseRange cu_arch_releases(guint arch, char suffix) {
    const CuVersion suffix_came = cu_version_parse(suffix == 'f' ? "12.9" : suffix == 'a' ? "12.0" : "");
    CuReleaseRange range = {0};
    const CuSeries *series = NULL;
    bool current = false;
    if (arch == 20 || arch == 21)
        return (CuReleaseRange){cu_version_parse("3.0"), cu_version_parse("8.0")};
    for (guint i = 0; (series = cu_series_at(i)) && series->architectures; i++) {
        const CuVersion name = cu_version_parse(series->name);
        current = cu_series_has_arch(series, arch) && cu_version_compare(name, suffix_came) >= 0;
        if (current)
            range = (CuReleaseRange){range.first.count ? range.first : name, name};
    }
    return current ? (CuReleaseRange){range.first, {{0}, 0}} : range;
}
