#include "core/doctor/failed_program.h"

#include <string.h>

enum { MOST_PROGRAMS = 200 };

GPtrArray *cu_folder_programs(CuDiagnosis *diagnosis) {
    GPtrArray *files = cu_folder_glob(diagnosis->folder, "{,build/,bin/}*");
    g_ptr_array_set_size(files, (int)MIN(files->len, MOST_PROGRAMS));
    for (guint i = files->len; i-- > 0;)
        if (!cu_is_program(files->pdata[i]))
            g_ptr_array_remove_index(files, i);
    return files;
}

const char *cu_program_in_message(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    if (strchr(symptom->file, '/'))
        return cu_symptom_path(diagnosis, symptom);
    return symptom->file[0] ? cu_local_program(diagnosis, symptom->file) : NULL;
}

/* A bare word is a program only where one signs its message, as in "solver: out of memory". */
static const char *path_of_word(CuDiagnosis *diagnosis, const CuSymptom *symptom, const char *word,
                                bool is_first) {
    const char *name = cu_keep(diagnosis, g_strndup(word, strcspn(word, ":")));
    if (strchr(name, '/'))
        return cu_keep(diagnosis, g_canonicalize_filename(name, symptom->folder));
    if (!is_first || !name[0] || !g_str_has_suffix(word, ":"))
        return NULL;
    g_autoptr(GPtrArray) programs = cu_folder_programs(diagnosis);
    CU_EACH (const char *, program, programs)
        if (g_str_equal(cu_path_name(program), name))
            return cu_format(diagnosis, "%s", program);
    return cu_local_program(diagnosis, name);
}

/* A build names what it writes, which need not be what ran. Launchers such as mpirun have no GPU code. */
static const CuBinary *find_in_line(CuDiagnosis *diagnosis, const CuSymptom *symptom, const char *line) {
    static const char *const before_output[] = {"-o", "executable", "library", "target", NULL};
    g_auto(GStrv) words = g_strsplit_set(line, " '\"`[](),;", -1);
    for (guint i = 0; words[i]; i++) {
        if (i && g_strv_contains(before_output, words[i - 1]))
            continue;
        const char *path = path_of_word(diagnosis, symptom, words[i], i == 0);
        const CuBinary *binary = path && cu_is_program(path) ? cu_local_binary(diagnosis, path) : NULL;
        if (binary && binary->fat_binaries->len)
            return binary;
    }
    return NULL;
}

const CuBinary *cu_failed_program(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    g_auto(GStrv) lines = g_strsplit(symptom->lead_up, "\n", -1);
    const CuBinary *binary = NULL;
    for (guint i = 0; lines[i] && !binary; i++)
        binary = find_in_line(diagnosis, symptom, lines[i]);
    return binary;
}

bool cu_failed_in_python(const CuSymptom *symptom) {
    static const char *const signs[] = {
        "*RuntimeError: *",         "*AcceleratorError: *", "*DriverError: *", "*CudaAPIError: *",
        "*Traceback (most recent*", "*.py\", line *",       "*-packages/*",    NULL};
    return cu_text_matches(symptom->lead_up, signs);
}
