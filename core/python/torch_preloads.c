/* The libraries that torch loads from the wheels by path, so that no other copy can win. Its releases differ,
   so they are read from its __init__.py: none up to 2.5, two in 2.6, and later all in a list. */
#include "core/python/examination.h"

#include <string.h>

enum { SOURCE_BYTES = 64 * 1024 };

/* Adds each quoted pattern, such as "libnvrtc.so.*[0-9]", between START and END. */
static void add_patterns(GPtrArray *patterns, const char *start, const char *end) {
    for (const char *at = start; (at = g_strstr_len(at, end - at, "\"lib")); at++)
        g_ptr_array_add(patterns, g_strndup(at + 1, strcspn(at + 1, "\"[\n")));
}

void cu_torch_read_preloads(CuSubject *torch) {
    g_autofree char *path = cu_path(torch->distribution->site, "torch/__init__.py");
    g_autofree char *text = cu_file_read_head(path, SOURCE_BYTES);
    const char *list = text ? strstr(text, "\ndef _preload_cuda_deps(") : NULL;
    const char *function = list ? strstr(list, "\ndef _load_global_deps(") : NULL;
    /* What follows this runs only when a load has failed. */
    const char *failure = function ? strstr(function, "except OSError") : NULL;
    if (!failure)
        return;
    const char *call = g_strstr_len(function, failure - function, "_preload_cuda_deps(");
    if (!call)
        return;
    const bool names_its_libraries = call[strlen("_preload_cuda_deps(")] == '"';
    if (names_its_libraries)
        add_patterns(torch->preloads, call, failure);
    else
        add_patterns(torch->preloads, list, function);
}

bool cu_is_preloaded(const CuSubject *subject, const char *soname) {
    CU_EACH (const char *, pattern, subject->preloads)
        if (g_pattern_match_simple(pattern, soname))
            return true;
    return false;
}
