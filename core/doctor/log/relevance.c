#include "core/doctor/log/relevance.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/doctor/names.h"
#include "core/toolkit/component.h"

#include <fnmatch.h>
#include <string.h>

enum { NEARBY_BYTES = 200 };

static void drop_start(char *text, size_t count) {
    memmove(text, text + count, strlen(text + count) + 1);
}

static void keep_last_word(char *text) {
    const char *space = strrchr(text, ' ');
    drop_start(text, space ? (size_t)(space - text) + 1 : 0);
}

bool cu_trim_to_binary(char *location) {
    location[strcspn(location, "(:")] = '\0';
    const char *dot = strrchr(location, '.');
    return dot && (g_str_equal(dot, ".o") || g_str_equal(dot, ".a") || strstr(cu_path_name(location), ".so"));
}

void cu_trim_to_source(char *location) {
    char *name = location + (cu_path_name(location) - location);
    name[strcspn(name, "(:")] = '\0';
}

/* The static runtime needs these of the C library, which before glibc 2.34 had them in other files. */
static bool is_needed_by_runtime(const CuMatch *match) {
    return (g_str_has_prefix(match->name, "dl") || g_str_has_prefix(match->name, "shm_") ||
            g_str_has_prefix(match->name, "pthread_") || g_str_has_prefix(match->name, "sem_")) &&
           strstr(match->file, "_static.a") && cu_is_cuda_library(cu_path_name(match->file));
}

static bool is_symbol(CuMatch *match) {
    char *name = match->name;
    char *version = strchr(name, '@');
    if (version) {
        g_strlcpy(match->detail, version + strspn(version, "@"), sizeof match->detail);
        *version = '\0';
    }
    /* Mach-O puts an underscore before every C name. */
    if (name[0] == '_' && !cu_family_of_name(name) && cu_family_of_name(name + 1))
        drop_start(name, 1);
    /* With its parameters it is a C++ function, and none of CUDA's. */
    if (cu_family_of_name(name))
        return !strchr(name, '(');
    return g_str_has_prefix(name, "__fatbinwrap_") || is_needed_by_runtime(match) ||
           (match->detail[0] && cu_is_cuda_library(match->detail)) ||
           (strstr(match->file, ".so") && cu_is_cuda_library(cu_path_name(match->file)));
}

static bool is_identifier(CuMatch *match, const CuHistory *history) {
    drop_start(match->name, strspn(match->name, ":"));
    /* These two are CUDA's only where they are called templates. */
    if (g_str_equal(match->name, "texture") || g_str_equal(match->name, "surface"))
        return false;
    return cu_family_of_name(match->name) || cu_history_find(history, match->name);
}

/* The headers hide these from the architectures that lack them, so the message blames the name. The types
   with no architecture are hidden from none: they show that an #include was forgotten. */
static bool is_intrinsic(CuMatch *match) {
    static const struct {
        char pattern[40];
        char arch[8];
    } intrinsics[] = {
        {"__h[asmdfn][duime][dblvag]2", "sm_53"},
        {"__h[smdfn][uime][blvag]", "sm_53"},
        {"__half", ""},
        {"__half2", ""},
        {"half", ""},
        {"half2", ""},
        {"nvcuda::wmma", "sm_70"},
        {"atomic*_block", "sm_60"},
        {"atomic*_system", "sm_60"},
        {"atomicAdd(double [*], *", "sm_60"},
        {"__dp[24]a*", "sm_61"},
        {"__nanosleep", "sm_70"},
        {"__match_a??_sync", "sm_70"},
        {"atomicAdd(__half2 [*], *", "sm_60"},
        {"atomicAdd(half2 [*], *", "sm_60"},
        {"atomicAdd(__half [*], *", "sm_70"},
        {"atomicAdd(half [*], *", "sm_70"},
        {"__reduce_*_sync", "sm_80"},
        {"atomicAdd(*nv_bfloat16* [*], *", "sm_80"},
        {"atomicAdd(float[24] [*], *", "sm_90"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++)
        if (fnmatch(intrinsics[i].pattern, match->detail, 0) == 0)
            return g_strlcpy(match->name, intrinsics[i].arch, sizeof match->name) < sizeof match->name;
    return false;
}

static bool is_unsynced(const char *name) {
    static const char *const names[] = {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor",
                                        "__any",  "__all",     "__ballot",    NULL};
    return g_strv_contains(names, name);
}

static bool is_member(CuMatch *match, const CuHistory *history) {
    keep_last_word(match->detail);
    g_autofree char *member = g_strconcat(match->detail, ".", match->name, NULL);
    g_strlcpy(match->name, member, sizeof match->name);
    return cu_history_find(history, member) != NULL;
}

static bool is_library_flag(const char *name) {
    g_autofree char *file = name[0] == ':' ? g_strdup(name + 1) : g_strconcat("lib", name, ".so", NULL);
    return cu_is_nvidia_library(file);
}

/* A project's own cuda_utils.h is not CUDA's, so a look is not enough where the history knows better. */
static bool is_header(char *name, const CuHistory *history) {
    static const char *const unsampled[] = {"cudnn*.h",        "nccl.h",
                                            "npp*.h",          "nvml.h",
                                            "cupti*.h",        "nvjpeg.h",
                                            "cutensor.h",      "cufile.h",
                                            "cusparseLt.h",    "cudss.h",
                                            "nvvm.h",          "nvFatbin.h",
                                            "nvPTXCompiler.h", "cuda_profiler_api.h",
                                            "cudaProfiler.h",  "cudaGL.h",
                                            "cudaTypedefs.h",  "helper_cuda.h",
                                            "helper_math.h",   "helper_functions.h",
                                            "helper_timer.h",  NULL};
    cu_trim_to_source(name);
    return strchr("bcdhlmnstv", name[0]) &&
           (cu_history_find_header(history, name) || cu_text_matches(name, unsampled));
}

static bool is_path(const char *path, const CuHistory *history) {
    const char *name = cu_path_name(path);
    const char *include = strstr(path, "/include");
    return cu_is_cuda_program(name) || g_str_equal(name, "cicc") || g_str_equal(name, "link.stub") ||
           cu_is_nvidia_library(name) || g_str_has_prefix(name, "libdevice.") ||
           (include && (include[strlen("/include")]
                            ? cu_history_find_header(history, include + strlen("/include/")) != NULL
                            : strstr(path, "cuda") != NULL));
}

/* Only nvcc's front end writes a place as file(line), which makes an error in a system header CUDA's. */
static bool is_in_header(char *place, const CuHistory *history) {
    const bool from_nvcc = g_str_has_suffix(place, ")");
    const char *include = strstr(place, "/include/");
    cu_trim_to_source(place);
    if (!include)
        return g_str_has_suffix(place, ".stub.c");
    const char *header = include + strlen("/include/");
    header += g_str_has_prefix(header, "cccl/") ? strlen("cccl/") : 0;
    return cu_history_find_header(history, header) || g_str_has_prefix(header, "cuda/") ||
           g_str_has_suffix(place, "/bits/std_function.h") ||
           (from_nvcc && (strstr(place, "/bits/") || strstr(place, "/gcc/") || strstr(place, "/c++/") ||
                          g_str_has_prefix(place, "/usr/include/std")));
}

static bool speaks_of_cuda(const char *text) {
    for (const char *at = text; (at = strstr(at, "cu")); at++)
        if ((at == text || !g_ascii_isalnum(at[-1])) &&
            (g_ascii_isupper(at[2]) ||
             (g_str_has_prefix(at, "cuda") && (at[4] == ' ' || g_ascii_isupper(at[4])))))
            return true;
    return strstr(text, "CUDA") || strstr(text, "Cuda");
}

/* make's own "Error 34" is a command's exit status, whatever its target is called. */
static bool is_status(const CuMatch *match) {
    static const char *const known[] = {"34", "35", "100", "209", "222", "803", "804", NULL};
    if (!g_strv_contains(known, match->name))
        return false;
    const char *start = match->anchor - MIN(match->anchor - match->line, NEARBY_BYTES);
    g_autofree char *nearby = g_strndup(start, 2 * NEARBY_BYTES);
    return !strstr(nearby, "] Error") && !strstr(nearby, "exit") && !strstr(nearby, "HTTP") &&
           !strstr(nearby, "apt-get") && speaks_of_cuda(nearby);
}

bool cu_match_is_relevant(CuMatch *match, const CuHistory *history) {
    switch (match->pattern->condition) {
    case CU_IF_SYMBOL:
        return is_symbol(match);
    case CU_IF_IDENTIFIER:
        return is_identifier(match, history);
    case CU_IF_INTRINSIC:
        return is_intrinsic(match);
    case CU_IF_UNSYNCED:
        return is_unsynced(match->name);
    case CU_IF_MEMBER:
        return is_member(match, history);
    case CU_IF_LIBRARY:
        return cu_is_nvidia_library(cu_path_name(match->name));
    case CU_IF_LIBRARY_FLAG:
        return is_library_flag(match->name);
    case CU_IF_FILE_IS_LIBRARY:
        return cu_is_nvidia_library(cu_path_name(match->file));
    case CU_IF_HEADER:
        return is_header(match->name, history);
    case CU_IF_PATH:
        return is_path(match->name, history);
    case CU_IF_IN_HEADER:
        return is_in_header(match->file, history);
    case CU_IF_STATUS:
        return is_status(match);
    case CU_IF_NUMBER:
        return g_ascii_isdigit(match->name[0]);
    default:
        return true;
    }
}
