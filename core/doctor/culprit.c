#include "core/doctor/culprit.h"

#include <string.h>

/* A bare word is a program only where one signs its message, as in "solver: out of memory". */
static const char *resolve(CuDiagnosis *c, const CuSymptom *symptom, const char *word, bool is_first) {
    const char *name = cu_diagnosis_keep(c, g_strndup(word, strcspn(word, ":")));
    if (strchr(name, '/'))
        return cu_diagnosis_keep(c, g_canonicalize_filename(name, symptom->folder));
    if (!is_first || !name[0] || !g_str_has_suffix(word, ":"))
        return NULL;
    g_autoptr(GPtrArray) programs = cu_diagnosis_programs(c);
    CU_EACH (const char *, program, programs)
        if (g_str_equal(cu_path_name(program), name))
            return cu_diagnosis_text(c, "%s", program);
    return cu_diagnosis_keep(c, cu_context_find_program(c->context, name));
}

/* A build names what it writes, which need not be what ran. Launchers such as mpirun have no GPU code. */
static const CuBinary *find_in_line(CuDiagnosis *c, const CuSymptom *symptom, const char *line) {
    static const char *const before_output[] = {"-o", "executable", "library", "target", NULL};
    g_auto(GStrv) words = g_strsplit_set(line, " '\"`[](),;", -1);
    for (guint i = 0; words[i]; i++) {
        if (i && g_strv_contains(before_output, words[i - 1]))
            continue;
        const char *path = resolve(c, symptom, words[i], i == 0);
        const CuBinary *binary = path && cu_is_program(path) ? cu_diagnosis_binary(c, path) : NULL;
        if (binary && binary->fat_binaries->len)
            return binary;
    }
    return NULL;
}

const CuBinary *cu_culprit_named(CuDiagnosis *c, const CuSymptom *symptom) {
    g_auto(GStrv) lines = g_strsplit(symptom->lead_up, "\n", -1);
    const CuBinary *binary = NULL;
    for (guint i = 0; lines[i] && !binary; i++)
        binary = find_in_line(c, symptom, lines[i]);
    return binary;
}

bool cu_culprit_is_python(const CuSymptom *symptom) {
    static const char *const signs[] = {
        "*RuntimeError: *",         "*AcceleratorError: *", "*DriverError: *", "*CudaAPIError: *",
        "*Traceback (most recent*", "*.py\", line *",       "*-packages/*",    NULL};
    return cu_text_matches(symptom->lead_up, signs);
}
