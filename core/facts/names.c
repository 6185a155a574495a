#include "core/facts/names.h"

#include "core/base/files.h"
#include "core/facts/components.h"

#include <fnmatch.h>
#include <string.h>

static const CuFamily families[] = {
#include "core/facts/names.rows"
};

static const CuArchName arch_names[] = {
#include "core/facts/names_by_arch.rows"
};

static const CuHeaderName header_names[] = {
#include "core/facts/names_of_headers.rows"
};

static bool has_prefix(const char *name, const char *prefix) {
    const bool is_constant = g_ascii_isupper(name[0]);
    for (; *prefix; prefix++, name++)
        if (*name != (is_constant ? g_ascii_toupper(*prefix) : *prefix))
            return false;
    return is_constant ? *name == '_' : g_ascii_isupper(*name);
}

const CuFamily *cu_family_of_name(const char *name) {
    /* A library imports thousands of names, and the first letter rules out nearly all. */
    const char initial = (char)(name[0] | ('a' ^ 'A'));
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if ((families[i].prefix[0] | ('a' ^ 'A')) == initial && has_prefix(name, families[i].prefix))
            return &families[i];
    return NULL;
}

const CuArchName *cu_arch_name_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(arch_names); i++)
        if (arch_names[i].pattern[0] == name[0] && fnmatch(arch_names[i].pattern, name, 0) == 0)
            return &arch_names[i];
    return NULL;
}

const CuHeaderName *cu_header_name_find(const char *header) {
    for (size_t i = 0; i < G_N_ELEMENTS(header_names); i++)
        if (header_names[i].pattern[0] == header[0] && fnmatch(header_names[i].pattern, header, 0) == 0)
            return &header_names[i];
    return NULL;
}

char *cu_library_stem(const char *name) {
    static const char *const prefixes[] = {"-l:", "-l", "lib"};
    name = cu_path_name(name);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            name += strlen(prefixes[i]);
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
