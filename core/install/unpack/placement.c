#include "core/install/unpack/placement.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/toolkit.h"

#include <string.h>

char *cu_member_clean(const char *name) {
    if (!name || *name == '/' || !g_utf8_validate(name, -1, NULL))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) clean = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, ".."))
            return NULL;
        if (**part && !g_str_equal(*part, "."))
            g_string_append(clean->len ? g_string_append_c(clean, '/') : clean, *part);
    }
    return g_strdup(clean->str);
}

/* NVIDIA's archives are flat, and its installers' components are not. Both become the standard tree. */
static char *place_in_component(const char *component, CuCpuId cpu, const char *inner) {
    static const char *const moved[][2] = {{"include", "include"}, {"lib", "lib"}, {"lib64", "lib"}};
    if (g_str_has_prefix(component, "nsight_"))
        return cu_path(component, inner);
    if (g_str_has_prefix(inner, "LICENSE"))
        return cu_path("licenses", component, inner);
    if (g_str_has_prefix(inner, "pkg-config/"))
        return cu_path("pkgconfig", inner + strlen("pkg-config/"));
    for (size_t i = 0; i < G_N_ELEMENTS(moved); i++) {
        if (!cu_path_is_inside(inner, moved[i][0]))
            continue;
        const char *rest = inner + strlen(moved[i][0]);
        return *rest ? cu_path(cu_cpus[cpu].target, moved[i][1], rest) : NULL;
    }
    return g_strdup(inner);
}

static bool has_word(const char *words, const char *word) {
    g_autofree char *padded_words = g_strconcat(" ", words, " ", NULL);
    g_autofree char *padded_word = g_strconcat(" ", word, " ", NULL);
    return strstr(padded_words, padded_word) != NULL;
}

/* The driver, and the installer's own program, are in no member and so are never written. */
static char *place_from_runfile(const CuPackage *package, CuCpuId cpu, const char *name) {
    const char *builds = g_str_has_prefix(name, "builds/") ? name : strstr(name, "/builds/");
    if (!builds)
        return NULL;
    const char *start = strchr(builds + 1, '/') + 1;
    const char *slash = strchr(start, '/');
    if (!slash)
        return g_str_equal(start, "EULA.txt") ? g_strdup(start) : NULL;
    g_autofree char *component = g_strndup(start, (size_t)(slash - start));
    return has_word(package->members, component) ? place_in_component(component, cpu, slash + 1) : NULL;
}

/* A sysroot's locales are most of its size, and no compiler reads them. */
static char *place_in_host(const char *name) {
    const bool is_locale = strstr(name, "/sysroot/") && (strstr(name, "/locale/") || strstr(name, "/i18n/"));
    return is_locale ? NULL : cu_path(CU_HOST_FOLDER, name);
}

static char *place(const CuPackage *package, CuCpuId cpu, const char *name) {
    if (package->layout == CU_SOURCE_RUNFILE)
        return place_from_runfile(package, cpu, name);
    if (package->layout == CU_SOURCE_CONDA && (!*name || cu_path_is_inside(name, "info")))
        return NULL;
    if (package->layout == CU_SOURCE_CONDA)
        return package->is_host ? place_in_host(name) : g_strdup(name);
    const char *slash = strchr(name, '/');
    return slash ? place_in_component(package->name, cpu, slash + 1) : NULL;
}

char *cu_member_place(const CuPackage *package, CuCpuId cpu, const char *name) {
    g_autofree char *path = place(package, cpu, name);
    /* The first is the record's, and the second would make the toolkit pass for a conda environment. */
    if (!path || cu_path_is_inside(path, ".cuenv") || cu_path_is_inside(path, "conda-meta"))
        return NULL;
    return g_steal_pointer(&path);
}
