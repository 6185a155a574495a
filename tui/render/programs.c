#include "tui/render/programs.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "tui/render/table.h"

#include <string.h>

enum { MIB = 1024 * 1024, OTHER_COLUMNS_WIDTH = 52, LEAST_COMMAND_WIDTH = 24 };

typedef struct {
    const char *key;
    const char *word;
    const char *meaning;
} Mark;

static const Mark mixed = {"mixed-releases", "mixed",
                           "It mixes releases of CUDA. Look at its LD_LIBRARY_PATH, or run: cuenv doctor"};
static const Mark deleted = {
    "deleted-files", "deleted",
    "It runs on files that were since deleted or replaced. Started again, it may load others."};
static const Mark replaced = {"replaced-driver", "old driver",
                              "The driver was replaced since it started. Start it again."};

static GPtrArray *marks_of(const CuProgram *program) {
    GPtrArray *marks = g_ptr_array_new();
    if (program->mixes_releases)
        g_ptr_array_add(marks, (Mark *)&mixed);
    if (program->has_deleted_files)
        g_ptr_array_add(marks, (Mark *)&deleted);
    if (program->has_replaced_driver)
        g_ptr_array_add(marks, (Mark *)&replaced);
    return marks;
}

static bool is_readable(const CuProgram *program) {
    return program->process && program->process->readable;
}

static char *list_or(const GPtrArray *texts, const char *separator, const char *none) {
    return texts->len ? cu_strings_join(texts, separator) : g_strdup(none);
}

static void add_once(GPtrArray *texts, const char *text) {
    if (!cu_strings_contain(texts, text))
        cu_strings_add(texts, "%s", text);
}

/* For a GPU, memory or load that has no value: unknown, or none since the program is on no GPU. */
static const char *absent_sign(const CuProgram *program) {
    return program->uses->len || (program->process && program->process->devices) ? "?" : "-";
}

static char *gpus_text(const CuProgram *program) {
    g_autoptr(GPtrArray) numbers = cu_strings_new();
    for (guint i = 0; i < program->uses->len; i++) {
        const int gpu = g_array_index(program->uses, CuGpuUse, i).gpu;
        g_autofree char *number = gpu < 0 ? g_strdup("hidden") : g_strdup_printf("%d", gpu);
        add_once(numbers, number);
    }
    return list_or(numbers, ",", absent_sign(program));
}

/* All of them if they clash, and otherwise the runtime's. */
static char *releases_text(const CuProgram *program) {
    if (!is_readable(program))
        return g_strdup("?");
    g_autoptr(GPtrArray) releases = cu_strings_new();
    CU_EACH (const CuProgramLibrary *, library, program->process->libraries) {
        if (library->component == CU_CUDART && library->release.count && !program->mixes_releases)
            return g_strdup(cu_version_text(library->release).text);
        if (library->release.count)
            add_once(releases, cu_version_text(library->release).text);
    }
    cu_strings_sort(releases);
    return list_or(releases, "+", "?");
}

static void add_release_cell(CuTable *table, const CuProgram *program) {
    g_autofree char *releases = releases_text(program);
    g_autoptr(GString) text = g_string_new(releases);
    g_autoptr(GPtrArray) marks = marks_of(program);
    CU_EACH (const Mark *, mark, marks)
        g_string_append_printf(text, " !%s", mark->word);
    cu_table_cell(table, marks->len ? CU_ROLE_WARN : CU_ROLE_PLAIN, "%s", text->str);
}

/* A long one would take over the table. Its folder goes first, and then its end. */
static char *command_text(const CuProgram *program, int width) {
    if (!program->process)
        return g_strdup("(not visible from here)");
    g_autofree char *whole = cu_text_printable(program->process->command);
    if (!width || cu_text_width(whole) <= width)
        return g_steal_pointer(&whole);
    g_autofree char *first_word = g_strndup(whole, strcspn(whole, " "));
    const char *brief = whole + (cu_path_name(first_word) - first_word);
    if (cu_text_width(brief) <= width)
        return g_strdup(brief);
    return g_strdup_printf("%.*s%s", (int)(cu_text_fit(brief, width - 1) - brief), brief,
                           cu_sign(CU_SIGN_ELLIPSIS));
}

static void add_row(CuTable *table, const CuProgram *program, int command_width) {
    const CuProcess *process = program->process;
    const gint64 bytes = cu_program_bytes(program);
    const int load = cu_program_load(program);
    const char *unknown = absent_sign(program);
    g_autofree char *gpus = gpus_text(program);
    g_autofree char *command = command_text(program, command_width);
    if (process)
        cu_table_cell(table, CU_ROLE_PLAIN, "%d", process->pid);
    else
        cu_table_cell(table, CU_ROLE_DIM, "(%d)", program->driver_pid);
    cu_table_cell(table, CU_ROLE_PLAIN, "%s", process ? process->user : "?");
    cu_table_cell(table, CU_ROLE_PLAIN, "%s", gpus);
    if (bytes < 0)
        cu_table_cell(table, CU_ROLE_DIM, "%s", unknown);
    else
        cu_table_cell(table, CU_ROLE_STRONG, "%" G_GINT64_FORMAT " MiB", bytes / MIB);
    if (load < 0)
        cu_table_cell(table, CU_ROLE_DIM, "%s", unknown);
    else
        cu_table_cell(table, CU_ROLE_STRONG, "%d%%", load);
    add_release_cell(table, program);
    cu_table_cell(table, process ? CU_ROLE_PLAIN : CU_ROLE_DIM, "%s", command);
}

void cu_render_programs(CuPage *page, const GPtrArray *programs) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_NUMBER, "PID");
    cu_table_column(table, CU_COLUMN_FIXED, "USER");
    cu_table_column(table, CU_COLUMN_FIXED, "GPU");
    cu_table_column(table, CU_COLUMN_NUMBER, "MEMORY");
    cu_table_column(table, CU_COLUMN_NUMBER, "LOAD");
    cu_table_column(table, CU_COLUMN_FIXED, "CUDA");
    cu_table_column(table, CU_COLUMN_PROSE, "COMMAND");
    CU_EACH (const CuProgram *, program, programs)
        add_row(table, program,
                page->width ? MAX(page->width - OTHER_COLUMNS_WIDTH, LEAST_COMMAND_WIDTH) : 0);
    cu_page_table(page, table);
}

static void render_source(CuPage *page, const CuContext *context, const GPtrArray *libraries,
                          const CuProgramLibrary *first) {
    g_autoptr(GPtrArray) names = cu_strings_new();
    g_autofree char *place = cu_context_abbreviate(context, first->source);
    CU_EACH (const CuProgramLibrary *, library, libraries)
        if (g_str_equal(library->source, first->source))
            cu_strings_add(names, "%s%s%s%s", library->name, library->version ? " " : "",
                           library->version ? library->version : "", library->deleted ? " (deleted)" : "");
    g_autofree char *toolkit = first->toolkit ? cu_toolkit_describe(first->toolkit) : NULL;
    const char *kind = first->wheel ? "wheels" : "files";
    g_autofree char *text = cu_strings_join(names, ", ");
    cu_page_line(page, CU_ROLE_ACCENT, "%s in %s%s", toolkit ? toolkit : kind, place,
                 first->foreign ? ", inside its container" : "");
    cu_page_add(page, CU_ROLE_PLAIN, "  ");
    cu_page_line(page, CU_ROLE_PLAIN, "%s", text);
}

void cu_render_program_sources(CuPage *page, const CuContext *context, const CuProgram *program) {
    if (!program->process) {
        cu_page_line(page, CU_ROLE_DIM,
                     "Only the driver sees this id. It belongs to another container, or to the host, or it "
                     "has just ended.");
        return;
    }
    if (!program->process->readable)
        cu_page_line(page, CU_ROLE_DIM,
                     "Only its own user, or root, can read which libraries it has loaded.");
    g_autoptr(GPtrArray) marks = marks_of(program);
    CU_EACH (const Mark *, mark, marks)
        cu_page_line(page, CU_ROLE_WARN, "! %s", mark->meaning);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    CU_EACH (const CuProgramLibrary *, library, program->process->libraries) {
        if (cu_strings_contain(shown, library->source))
            continue;
        g_ptr_array_add(shown, library->source);
        render_source(page, context, program->process->libraries, library);
    }
}

void cu_render_program_files(CuPage *page, const CuContext *context, const CuProgram *program) {
    if (!program->process || program->process->libraries->len == 0)
        return;
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "LOADED");
    cu_table_column(table, CU_COLUMN_FIXED, "VERSION");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "FROM");
    cu_table_column(table, CU_COLUMN_PATH, "FILE");
    CU_EACH (const CuProgramLibrary *, library, program->process->libraries) {
        g_autofree char *path = cu_context_abbreviate(context, library->path);
        const char *toolkit = library->toolkit ? library->toolkit->id : "-";
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", library->name);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", library->version ? library->version : "unknown");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", library->wheel ? library->wheel : toolkit);
        cu_table_cell(table, library->deleted ? CU_ROLE_WARN : CU_ROLE_DIM, "%s%s", path,
                      library->deleted ? " (deleted)" : "");
    }
    cu_page_table(page, table);
}

static json_t *number_json(gint64 number) {
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *libraries_json(const GPtrArray *libraries) {
    json_t *list = json_array();
    CU_EACH (const CuProgramLibrary *, library, libraries)
        json_array_append_new(list, json_pack("{so so so so ss? so sb}", "name", cu_json_text(library->name),
                                              "path", cu_json_text(library->path), "version",
                                              cu_json_text(library->version), "cuda",
                                              cu_json_version(library->release), "toolkit",
                                              library->toolkit ? library->toolkit->id : NULL, "wheel",
                                              cu_json_text(library->wheel), "deleted", library->deleted));
    return list;
}

static json_t *program_json(const CuProgram *program) {
    const CuProcess *process = program->process;
    g_autoptr(GPtrArray) marks = marks_of(program);
    json_t *keys = json_array();
    json_t *uses = json_array();
    CU_EACH (const Mark *, mark, marks)
        json_array_append_new(keys, json_string(mark->key));
    for (guint i = 0; i < program->uses->len; i++) {
        const CuGpuUse *use = &g_array_index(program->uses, CuGpuUse, i);
        json_array_append_new(uses,
                              json_pack("{so so so}", "gpu", number_json(use->gpu), "bytes",
                                        number_json(use->bytes), "load_percent", number_json(use->load)));
    }
    return json_pack("{so so so so so so so so so}", "pid", number_json(process ? process->pid : -1),
                     "driver_pid", number_json(program->driver_pid ? program->driver_pid : -1), "user",
                     cu_json_text(process ? process->user : NULL), "command",
                     cu_json_text(process ? process->command : NULL), "gpu_bytes",
                     number_json(cu_program_bytes(program)), "load_percent",
                     number_json(cu_program_load(program)), "gpus", uses, "marks", keys, "libraries",
                     is_readable(program) ? libraries_json(process->libraries) : json_null());
}

json_t *cu_render_programs_json(const GPtrArray *programs) {
    json_t *list = json_array();
    CU_EACH (const CuProgram *, program, programs)
        json_array_append_new(list, program_json(program));
    return json_pack("{so}", "processes", list);
}
