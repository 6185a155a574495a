#include "core/doctor/build.h"

#include "core/resolve/cmake_cache.h"

#include <string.h>

enum { RECORD_BYTES = 64 * 1024 * 1024, MOST_RECORDS = 200, MOST_PATHS = 200 };

const char *cu_build_cache(CuDiagnosis *c) {
    const char *cache = NULL;
    CU_EACH (const CuSymptom *, clue, c->log->symptoms[CU_CLUE_FOLDER])
        cache = cu_diagnosis_keep(c, cu_cmake_cache_find(clue->name)) ?: cache;
    return cache || cu_log_first(c->log, CU_CLUE_FOLDER)
               ? cache
               : cu_diagnosis_keep(c, cu_cmake_cache_find(c->folder));
}

const char *cu_build_compiler(CuDiagnosis *c) {
    static const char *const keys[] = {"CMAKE_CUDA_COMPILER", "CUDAToolkit_NVCC_EXECUTABLE",
                                       "CUDA_NVCC_EXECUTABLE"};
    const char *cache = cu_log_first(c->log, CU_CLUE_MAKE) ? cu_build_cache(c) : NULL;
    g_autoptr(GHashTable) entries = cache ? cu_cmake_cache_load(cache) : NULL;
    for (size_t i = 0; entries && i < G_N_ELEMENTS(keys); i++) {
        const char *value = g_hash_table_lookup(entries, keys[i]);
        if (value && value[0] == '/')
            return cu_diagnosis_keep(c, g_strdup(value));
    }
    return NULL;
}

/* flags.make has lines such as "CUDA_INCLUDES = -I/some/folder", and names its compiler in a comment. */
static CuInvocation *read_flags(CuDiagnosis *c, const char *text, const char *folder) {
    const char *nvcc = strstr(text, "# compile CUDA with ") ? cu_build_compiler(c) : NULL;
    CuInvocation *command = cu_invocation_parse(
        cu_diagnosis_text(c, "%s -c any.cu", cu_diagnosis_quote(c, nvcc ? nvcc : "cc")), folder);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; command && *line; line++)
        if (**line != '#' && strchr(*line, '='))
            cu_invocation_add_flags(command, strchr(*line, '=') + 1);
    return command;
}

CuInvocation *cu_build_failed_command(CuDiagnosis *c, bool links) {
    const CuSymptom *target = cu_log_first(c->log, CU_CLUE_TARGET);
    const char *cache = target ? cu_build_cache(c) : NULL;
    if (!cache)
        return NULL;
    const char *folder = cu_diagnosis_keep(c, cu_path(cu_diagnosis_parent(c, cache), target->name));
    g_autofree char *text = cu_file_read_text(
        cu_diagnosis_text(c, "%s/%s", folder, links ? "link.txt" : "flags.make"), RECORD_BYTES, NULL);
    const char *ran_in = cu_diagnosis_parent(c, cu_diagnosis_parent(c, folder));
    return !text ? NULL : links ? cu_invocation_parse(text, ran_in) : read_flags(c, text, ran_in);
}

static bool is_toolkit_path(const char *path) {
    const char *name = cu_path_name(path);
    return g_str_equal(name, "nvcc") || cu_is_cuda_library(name) ||
           (g_str_equal(name, "include") && (strstr(path, "/cuda") || strstr(path, "/targets/") ||
                                             cu_folder_has(path, "cuda_runtime_api.h")));
}

/* Paths follow a space, a quote, = or a flag. In a cache they may hold spaces, and end with the line. */
static void collect_paths(CuDiagnosis *c, const char *record, GHashTable *seen, GArray *remembered) {
    g_autofree char *text = cu_file_read_text(record, RECORD_BYTES, NULL);
    const char *ends = g_str_has_suffix(record, "CMakeCache.txt") ? "\r\n;[]" : " \t\r\n;\"',\\:";
    for (char *at = text; at && remembered->len < MOST_PATHS && (at = strchr(at, '/'));) {
        char *end = at + strcspn(at, ends);
        const bool starts = at - text >= 2 && (strchr(" =;\"'[", at[-1]) || at[-2] == '-');
        const char last = *end;
        *end = '\0';
        if (starts && !g_hash_table_contains(seen, at)) {
            const CuRemembered entry = {record, cu_diagnosis_keep(c, g_strdup(at))};
            g_hash_table_add(seen, (char *)entry.path);
            if (is_toolkit_path(at))
                g_array_append_val(remembered, entry);
        }
        *end = last;
        at = end;
    }
}

GArray *cu_build_remembered(CuDiagnosis *c, const char *folder) {
    static const char *const patterns[] = {
        "{,build*/,build/*/,_skbuild/*/*/,cmake-build-*/}CMakeCache.txt",
        "{,build*/,build/*/}{build.ninja,compile_commands.json}",
        "{,build*/}{,*/}CMakeFiles/*.dir/link.txt",
        "{,src/}*.egg-info/SOURCES.txt",
    };
    GArray *remembered = g_array_new(FALSE, FALSE, sizeof(CuRemembered));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GPtrArray) records = cu_folder_glob(folder, patterns[i]);
        for (guint j = 0; j < MIN(records->len, MOST_RECORDS); j++)
            collect_paths(c, cu_diagnosis_keep(c, g_strdup(records->pdata[j])), seen, remembered);
    }
    return remembered;
}

const char *cu_build_reset_command(CuDiagnosis *c, const char *record) {
    const char *folder = cu_diagnosis_parent(c, record);
    const char *cache = cu_diagnosis_keep(c, cu_path_find_upwards(folder, "CMakeCache.txt", cu_is_file));
    if (cache)
        return cu_diagnosis_text(
            c, "rm -r %s %s", cu_diagnosis_quote(c, cache),
            cu_diagnosis_quote(c, cu_diagnosis_text(c, "%s/CMakeFiles", cu_diagnosis_parent(c, cache))));
    if (cu_folder_has(folder, "meson-private"))
        return cu_diagnosis_text(c, "meson setup --wipe %s", cu_diagnosis_quote(c, folder));
    const bool is_generated =
        g_str_has_prefix(cu_path_name(folder), "temp.") || g_str_has_suffix(folder, ".egg-info");
    return cu_diagnosis_text(c, is_generated ? "rm -r %s" : "rm %s",
                             cu_diagnosis_quote(c, is_generated ? folder : record));
}
