#include "core/doctor/diagnosis.h"

#include "core/toolkit/component_probe.h"

#include <string.h>

enum { NAMES_SHOWN = 3, MOST_LINKS = 8, MOST_OPEN_FILES = 400, MOST_PROGRAMS = 200 };

static void free_binary(void *binary) {
    if (binary)
        cu_binary_free(binary);
}

CuDiagnosis *cu_diagnosis_new(const CuContext *context, CuInventory *inventory, CuSeverity severity) {
    CuDiagnosis *c = g_new(CuDiagnosis, 1);
    *c = (CuDiagnosis){.context = context,
                       .folder = context->cwd,
                       .log = cu_log_new(),
                       .findings = cu_findings_new(),
                       .severity = severity,
                       .inventory = inventory,
                       .texts = cu_strings_new(),
                       .binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary)};
    return c;
}

void cu_diagnosis_free(CuDiagnosis *c) {
    cu_log_free(c->log);
    g_ptr_array_unref(c->findings);
    g_clear_pointer(&c->own_inventory, cu_inventory_free);
    g_clear_pointer(&c->driver, cu_driver_free);
    g_clear_pointer(&c->history, cu_history_free);
    g_hash_table_unref(c->binaries);
    g_ptr_array_unref(c->texts);
    g_free(c);
}

CuInventory *cu_diagnosis_inventory(CuDiagnosis *c) {
    if (!c->inventory)
        c->inventory = c->own_inventory = cu_inventory_load(c->context);
    return c->inventory;
}

const CuDriver *cu_diagnosis_driver(CuDiagnosis *c) {
    if (!c->driver)
        c->driver = cu_driver_load(c->context);
    return c->driver;
}

const CuHistory *cu_diagnosis_history(CuDiagnosis *c) {
    if (!c->history)
        c->history = cu_history_load();
    return c->history;
}

const CuBinary *cu_diagnosis_binary(CuDiagnosis *c, const char *path) {
    void *known = NULL;
    if (!path || g_hash_table_lookup_extended(c->binaries, path, NULL, &known))
        return known;
    CuBinary *binary = cu_binary_open(path, NULL);
    /* The mapping outlives the descriptor, and a link line can name more files than may be open. */
    if (binary && g_hash_table_size(c->binaries) > MOST_OPEN_FILES)
        cu_fd_clear(&binary->file.fd);
    g_hash_table_insert(c->binaries, g_strdup(path), binary);
    return binary;
}

bool cu_diagnosis_defines(CuDiagnosis *c, const char *path, const char *symbol) {
    const CuBinary *binary = cu_diagnosis_binary(c, path);
    return binary && cu_binary_defines(binary, symbol, NULL);
}

const CuToolkit *cu_diagnosis_owner(CuDiagnosis *c, const char *path) {
    return cu_inventory_owner(cu_diagnosis_inventory(c), path);
}

const CuToolkit *cu_diagnosis_active(CuDiagnosis *c) {
    return cu_inventory_active(cu_diagnosis_inventory(c));
}

const char *cu_diagnosis_keep(CuDiagnosis *c, char *text) {
    if (text)
        g_ptr_array_add(c->texts, text);
    return text;
}

const char *cu_diagnosis_text(CuDiagnosis *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return cu_diagnosis_keep(c, text);
}

/* A newline in a fix would start another command, even one that only looks quoted. */
const char *cu_diagnosis_quote(CuDiagnosis *c, const char *word) {
    g_autofree char *printable = cu_text_printable(word);
    return cu_diagnosis_keep(c, cu_text_quote(printable));
}

const char *cu_diagnosis_parent(CuDiagnosis *c, const char *path) {
    return cu_diagnosis_keep(c, g_path_get_dirname(path));
}

const char *cu_diagnosis_list(CuDiagnosis *c, const GPtrArray *names) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, NAMES_SHOWN); i++)
        g_string_append_printf(text, "%s%s",
                               !i                    ? ""
                               : i + 1 == names->len ? " and "
                                                     : ", ",
                               (char *)names->pdata[i]);
    if (names->len > NAMES_SHOWN)
        g_string_append_printf(text, " and %u more", names->len - NAMES_SHOWN);
    return cu_diagnosis_keep(c, g_string_free(text, FALSE));
}

static CuVersion release_in_path(const char *path) {
    for (const char *at = path; (at = strcasestr(at, "cuda")); at++) {
        const char *after = at + strlen("cuda");
        const CuVersion version = cu_version_scan(after + strspn(after, "-_/\\v"), NULL);
        if (version.count >= 2 && version.part[0] >= 7 && version.part[0] < 30)
            return cu_version_series(version);
    }
    return (CuVersion){0};
}

CuVersion cu_diagnosis_release(CuDiagnosis *c, const char *path) {
    if (!path)
        return (CuVersion){0};
    /* A prefix can blend releases, so a runtime file's own word outranks its toolkit's. */
    const char *name = cu_path_name(path);
    const CuComponentId id = cu_component_of_library(name);
    CuVersion own = {0};
    if (id == CU_CUDART || id == CU_NVJITLINK || id == CU_NVRTC)
        own = cu_library_version(path);
    else if (g_str_equal(name, "cuda_runtime_api.h"))
        own = cu_header_version(CU_CUDART, path);
    else if (g_str_equal(name, "nvcc") || g_str_equal(name, "ptxas"))
        own = cu_program_version(c->context, cu_diagnosis_keep(c, cu_program_follow(path)) ?: path);
    if (own.count >= 2)
        return cu_version_series(own);
    const CuToolkit *owner = cu_diagnosis_owner(c, path);
    return owner && owner->version.count ? cu_version_series(owner->version) : release_in_path(path);
}

const char *cu_diagnosis_release_text(CuDiagnosis *c, CuVersion release) {
    return release.count ? cu_diagnosis_text(c, "CUDA %s", CU_V(cu_version_series(release)))
                         : "an unknown CUDA release";
}

/* Replaces the first link in PATH by its target, and notes that step. NULL if there is no link. */
static char *follow_first_link(const char *path, GString *chain) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *start = g_strndup(path, (size_t)(end - path));
        g_autofree char *target = g_file_read_link(start, NULL);
        if (!target)
            continue;
        g_autofree char *folder = g_path_get_dirname(start);
        g_autofree char *real_folder = cu_path_real(folder);
        g_autofree char *absolute = g_canonicalize_filename(target, real_folder ? real_folder : "/");
        const bool goes_on = chain->len && g_str_has_suffix(chain->str, start);
        g_string_append_printf(chain, "%s%s -> %s", goes_on ? "" : "; ", goes_on ? "" : start, absolute);
        return g_strconcat(absolute, end, NULL);
    }
    return NULL;
}

const char *cu_diagnosis_describe(CuDiagnosis *c, const char *path) {
    g_autoptr(GString) chain = g_string_new(NULL);
    const char *step = path;
    for (int i = 0; step && i < MOST_LINKS; i++)
        step = cu_diagnosis_keep(c, follow_first_link(step, chain));
    const char *program = cu_diagnosis_keep(c, cu_is_program(path) ? cu_program_follow(path) : NULL);
    if (program && !cu_is_same_file(program, path))
        g_string_append_printf(chain, "; a script that runs %s", program);
    const CuVersion release = cu_diagnosis_release(c, path);
    if (release.count)
        g_string_prepend(chain, cu_diagnosis_text(c, "; CUDA %s", CU_V(release)));
    return chain->len ? cu_diagnosis_text(c, "%s (%s)", path, chain->str + strlen("; ")) : path;
}

const char *cu_diagnosis_locate(CuDiagnosis *c, const CuSymptom *symptom, const char *path) {
    const char *folder = symptom->command ? symptom->command->folder : symptom->folder;
    return path[0] == '/' ? path : cu_diagnosis_keep(c, cu_path(folder, path));
}

bool cu_path_is_temporary(const char *path) {
    static const char *const patterns[] = {
        "/tmp/*",      "*/tmpxft_*",  "*/cc??????.*o",        "*/CMakeScratch/*",
        "*/CMakeTmp*", "*/pip-*-*/*", "*/meson-private/tmp*", NULL};
    return cu_text_matches(path, patterns) && !cu_is_present(path);
}

static bool is_absent(const char *path) {
    return path[0] == '/' && !cu_is_present(path) && !cu_path_is_temporary(path);
}

bool cu_diagnosis_is_foreign(CuDiagnosis *c, const CuSymptom *symptom) {
    const bool is_about_absence =
        symptom->kind == CU_SYMPTOM_NO_PATH || symptom->kind == CU_SYMPTOM_NO_TOOLKIT;
    static const CuSymptomKind places[] = {CU_CLUE_FOLDER, CU_CLUE_NVCC};
    if (cu_log_first(c->log, CU_CLUE_APPLE) || strchr(symptom->file, '\\') || is_absent(symptom->file) ||
        (symptom->command && is_absent(symptom->command->program)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const CuSymptom *clue = cu_log_last(c->log, places[i]);
        if (clue && is_absent(clue->name) && !(is_about_absence && places[i] == CU_CLUE_NVCC))
            return true;
    }
    const CuSymptom *site = cu_log_last(c->log, CU_CLUE_SITE);
    const CuSymptom *headers = cu_log_last(c->log, CU_CLUE_HEADERS);
    return (site && is_absent(cu_diagnosis_text(c, "%s-packages", site->name))) ||
           (headers && !is_about_absence && is_absent(headers->file));
}

GPtrArray *cu_diagnosis_programs(CuDiagnosis *c) {
    GPtrArray *files = cu_folder_glob(c->folder, "{,build/,bin/}*");
    g_ptr_array_set_size(files, (int)MIN(files->len, MOST_PROGRAMS));
    for (guint i = files->len; i-- > 0;)
        if (!cu_is_program(files->pdata[i]))
            g_ptr_array_remove_index(files, i);
    return files;
}

bool cu_diagnosis_has(const CuDiagnosis *c, CuCode code) {
    CU_EACH (const CuFinding *, finding, c->findings)
        if (finding->code == code)
            return true;
    return false;
}

bool cu_is_same_file(const char *left, const char *right) {
    struct stat first;
    struct stat second;
    return left && right && stat(left, &first) == 0 && stat(right, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool cu_releases_differ(CuVersion left, CuVersion right) {
    return cu_version_conflicts(cu_version_series(left), right);
}
