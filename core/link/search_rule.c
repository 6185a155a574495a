#include "core/link/search_rule.h"

#include <glib.h>

CuSearchRuleText cu_search_rule_text(CuSearchRule rule) {
    static const char *const wordings[] = {
        [CU_BY_NOTHING] = "",
        [CU_BY_FULL_PATH] = "its full path",
        [CU_BY_FLAG] = "%s on the command line",
        [CU_BY_FLAG_VARIABLE] = "a flag in %s",
        [CU_BY_NVCC] = "nvcc's own toolkit",
        [CU_BY_VARIABLE] = "%s",
        [CU_BY_PATH] = "the first %s on PATH",
        [CU_BY_DEFAULT] = "default folder",
        [CU_BY_RPATH] = "RPATH",
        [CU_BY_RUNPATH] = "RUNPATH",
        [CU_BY_NEW_RUN_PATH] = "the run path of a program built here",
        [CU_BY_LOADER_CACHE] = "ld.so.cache",
        [CU_BY_PRELOAD] = "%s",
        [CU_BY_BESIDE_COMPILER] = "the nvcc beside the C++ compiler",
        [CU_BY_CMAKE_CACHE] = "%s in CMakeCache.txt",
        [CU_BY_WHEELS] = "NVIDIA's wheels in the Python environment",
        [CU_BY_PACKAGE] = "the Python package that has it",
        [CU_BY_BINDING] = "cuenv bind",
    };
    CuSearchRuleText words;
    g_snprintf(words.text, sizeof words.text, wordings[rule.by], rule.name);
    return words;
}

const char *cu_search_rule_variable(CuSearchRule rule) {
    switch (rule.by) {
    case CU_BY_FLAG_VARIABLE:
    case CU_BY_VARIABLE:
        return rule.name;
    case CU_BY_PATH:
        return "PATH";
    case CU_BY_PRELOAD:
        return g_str_equal(rule.name, "LD_PRELOAD") ? rule.name : NULL;
    default:
        return NULL;
    }
}
