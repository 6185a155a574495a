#include "core/toolkit/component_probe.h"

#include "core/base/files.h"
#include "core/base/memo.h"
#include "core/base/mounts.h"
#include "core/base/text.h"
#include "core/facts/releases.h"
#include "core/link/elf.h"

#include <string.h>

enum { LARGEST_WRAPPER = 64 * 1024, MOST_WRAPPERS = 8, HEADER_BYTES = 16 * 1024, COMPARED_PARTS = 3 };

/* The program that one line of a script replaces the shell with, if it names that by its whole path. */
static char *exec_target(char *line) {
    g_auto(GStrv) words = NULL;
    if (!g_str_has_prefix(g_strchug(line), "exec") || !g_shell_parse_argv(line, NULL, &words, NULL))
        return NULL;
    if (!g_str_equal(words[0], "exec") || !words[1] || words[1][0] != '/')
        return NULL;
    return cu_path_answers(words[1]) && cu_is_file(words[1]) ? g_strdup(words[1]) : NULL;
}

/* The program that PATH hands over to, or NULL if PATH is no wrapper script. */
static char *wrapped_program(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size > LARGEST_WRAPPER)
        return NULL;
    g_autofree char *script = cu_file_read_head(path, (size_t)status.st_size);
    if (!script || !g_str_has_prefix(script, "#!"))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    char *target = NULL;
    for (char **line = lines; *line && !target; line++)
        target = exec_target(*line);
    return target;
}

char *cu_program_follow(const char *path) {
    char *real = cu_path_real(path);
    for (int depth = 0; real && depth < MOST_WRAPPERS; depth++) {
        g_autofree char *target = wrapped_program(real);
        if (!target)
            break;
        g_free(real);
        real = cu_path_real(target);
    }
    return real;
}

static char *read_banner(const char *path) {
    return cu_elf_find_text(path, "Cuda compilation tools, release ");
}

CuVersion cu_program_version(const CuContext *context, const char *path) {
    g_autofree char *banner = cu_memo_get(context, "banner", path, read_banner);
    const char *full = banner ? strstr(banner, ", V") : NULL;
    return cu_version_scan(full ? full + strlen(", V") : "", NULL);
}

/* The number that `#define PREFIXSUFFIX` gives, or -1. */
static gint64 macro_value(const char *text, const char *prefix, const char *suffix) {
    g_autofree char *name = g_strconcat(prefix, suffix, NULL);
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *before = at;
        while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        const char *value = at + strlen(name);
        const size_t gap = strspn(value, " \t(");
        const size_t keyword = strlen("define");
        if (gap && g_ascii_isdigit(value[gap]) && (size_t)(before - text) >= keyword &&
            g_str_has_prefix(before - keyword, "define"))
            return (gint64)MIN(g_ascii_strtoull(value + gap, NULL, 10), G_MAXINT);
    }
    return -1;
}

static CuVersion version_of_parts(const char *text, const char *prefix) {
    static const char *const suffixes[] = {"_MAJOR", "_MINOR", "_PATCH", "_PATCHLEVEL", "_BUILD"};
    CuVersion version = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        const gint64 value = macro_value(text, prefix, suffixes[i]);
        if (value >= 0)
            version.part[version.count++] = (guint)value;
    }
    return version.count >= 2 ? version : (CuVersion){0};
}

static CuVersion version_of_suffix(const char *text, const char *prefix) {
    const char *name = strstr(text, prefix);
    g_autofree char *suffix = g_strndup(name ? name + strlen(prefix) : "", sizeof "12_10");
    return cu_version_scan(g_strdelimit(suffix, "_", '.'), NULL);
}

CuVersion cu_header_version(CuComponentId id, const char *path) {
    const CuComponent *component = cu_component(id);
    g_autofree char *text = component->macro ? cu_file_read_head(path, HEADER_BYTES) : NULL;
    if (!text)
        return (CuVersion){0};
    if (component->form == CU_MACRO_PARTS)
        return version_of_parts(text, component->macro);
    if (component->form == CU_MACRO_SUFFIX)
        return version_of_suffix(text, component->macro);
    const gint64 value = macro_value(text, component->macro, "");
    if (value < 0)
        return (CuVersion){0};
    const guint number = (guint)value;
    if (component->form == CU_MACRO_THRUST)
        return (CuVersion){{number / 100000, number / 100 % 1000, number % 100}, 3};
    if (component->form == CU_MACRO_CUDA)
        return cu_version_from_cuda(number);
    return (CuVersion){{number}, 1};
}

CuVersion cu_library_version(const char *path) {
    g_autofree char *name = cu_path_final_name(path);
    const char *suffix = strstr(name, ".so.");
    const CuVersion version = cu_version_parse(suffix ? suffix + strlen(".so.") : "");
    /* Two parts are a soname: all of CUDA 11 has libcudart.so.11.0. */
    return version.count == 2 ? cu_version_cut(version, 1) : version;
}

/* LINKED, such as libcufft.so, if FOLDER has it. Else the soname of the newest version: the names are sorted,
   so libcufft.so.11 comes just before the libcufft.so.11.3.0.4 that it links to. */
static const char *best_name(CuFolder *folder, const char *linked) {
    g_autofree char *versioned = g_strconcat(linked, ".", NULL);
    const char *best = NULL;
    CU_EACH (const char *, name, cu_folder_names(folder, CU_FOLDER_LIB)) {
        if (g_str_equal(name, linked))
            return name;
        if (!g_str_has_prefix(name, versioned) || !cu_version_parse(name + strlen(versioned)).count)
            continue;
        if (!best || !g_str_has_prefix(name, best))
            best = name;
    }
    return best;
}

char *cu_part_find_library(const CuToolkit *toolkit, CuComponentId id) {
    if (!cu_component(id)->library)
        return NULL;
    g_autofree char *linked = g_strconcat("lib", cu_component(id)->library, ".so", NULL);
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB]) {
        const char *name = best_name(folder, linked);
        if (name)
            return cu_path(folder->path, name);
    }
    return NULL;
}

/* The version of the only installed wheel that can have given a library with this name. */
static CuVersion wheel_version(const CuToolkit *toolkit, CuComponentId id, CuVersion named) {
    /* Wheels in nvidia/ are named for CUDA 10 to 12. Those in nvidia/cu13 may have no suffix. */
    g_autofree char *suffix = g_str_has_suffix(toolkit->root, "/nvidia")
                                  ? g_strdup("_cu1[0-2]")
                                  : g_strconcat("{,_", cu_path_name(toolkit->root), "}", NULL);
    g_autofree char *pattern = g_strconcat("nvidia_", cu_component(id)->wheel, suffix, "-*.dist-info", NULL);
    g_autoptr(GPtrArray) records = cu_folder_glob(toolkit->site_packages, pattern);
    CuVersion found = named;
    guint matches = 0;
    CU_EACH (const char *, record, records) {
        const CuVersion version = cu_version_scan(strchr(cu_path_name(record), '-') + 1, NULL);
        if (cu_version_starts_with(version, named) && matches++ == 0)
            found = version;
    }
    return matches == 1 ? found : named;
}

CuVersion cu_part_library_version(const CuToolkit *toolkit, CuComponentId id, const char *path) {
    const CuVersion named = cu_library_version(path);
    return named.count == 1 && toolkit->site_packages ? wheel_version(toolkit, id, named) : named;
}

CuStatus cu_part_compare(CuComponentId id, CuVersion header, CuVersion library) {
    if (cu_component(id)->form == CU_MACRO_API)
        return CU_STATUS_UNKNOWN;
    if (cu_version_conflicts(cu_version_cut(header, COMPARED_PARTS), library))
        return CU_STATUS_MISMATCH;
    return header.count >= 2 && library.count >= 2 ? CU_STATUS_OK : CU_STATUS_UNKNOWN;
}

static void read_header(CuToolkit *toolkit, CuComponentId id, CuPart *part) {
    const CuComponent *component = cu_component(id);
    for (const char *const *name = component->headers; *name && !part->header_path; name++)
        part->header_path = cu_toolkit_find(toolkit, CU_FOLDER_INCLUDE, *name);
    if (part->header_path && cu_is_file(part->header_path))
        part->header = cu_header_version(id, part->header_path);
    else if (part->header_path && !cu_component(id)->program)
        cu_strings_add(toolkit->problems, "%s is not a file that can be read", part->header_path);
}

static void mark_damaged(CuToolkit *toolkit, CuPart *part, const char *problem) {
    part->damaged = true;
    part->note = g_strdup(problem);
    g_ptr_array_add(toolkit->problems, g_strdup(problem));
}

static void read_program(const CuContext *context, CuToolkit *toolkit, CuComponentId id, CuPart *part) {
    g_autofree char *path = cu_toolkit_find(toolkit, CU_FOLDER_BIN, cu_component(id)->program);
    if (!path)
        return;
    part->library_path = cu_program_follow(path);
    if (part->library_path && cu_is_program(part->library_path)) {
        part->library = cu_program_version(context, part->library_path);
        return;
    }
    g_autofree char *problem = g_strdup_printf("%s is not a program that can be run", path);
    mark_damaged(toolkit, part, problem);
}

static void read_library(CuToolkit *toolkit, CuComponentId id, CuPart *part) {
    g_autofree char *archive = g_strconcat("lib", cu_component(id)->library, "_static.a", NULL);
    g_autofree char *stub = g_strconcat("stubs/lib", cu_component(id)->library, ".so", NULL);
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB])
        if (!part->archive_path && cu_strings_contain(cu_folder_names(folder, CU_FOLDER_LIB), archive))
            part->archive_path = cu_path(folder->path, archive);
    part->library_path = cu_part_find_library(toolkit, id);
    if (!part->library_path && !part->header_path)
        return;
    part->stub_path = cu_toolkit_find(toolkit, CU_FOLDER_LIB, stub);
    if (!part->library_path)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *soname = cu_elf_soname(part->library_path, &error);
    if (!soname) {
        mark_damaged(toolkit, part, error->message);
        return;
    }
    if (*soname)
        part->soname = g_steal_pointer(&soname);
    part->library = cu_part_library_version(toolkit, id, part->library_path);
}

/* Catches a prefix that blends releases, where a header and its library agree but not with the rest. */
static char *foreign_note(const CuToolkit *toolkit, CuComponentId id, const CuPart *part) {
    const CuVersion own = cu_version_series(toolkit->version);
    const CuVersion series =
        cu_series_of_component(id, part->library.count >= 2 ? part->library : part->header, own);
    const bool newer_in_major = series.part[0] == own.part[0] && series.part[1] > own.part[1];
    if (!cu_version_conflicts(series, own) || (newer_in_major && cu_component(id)->may_be_newer))
        return NULL;
    return g_strdup_printf("from CUDA %s, in a toolkit of %s", cu_version_text(series).text,
                           cu_version_text(own).text);
}

static const char *why_unknown(CuComponentId id, const CuPart *part) {
    if (cu_component(id)->form == CU_MACRO_API)
        return "the header has only an interface number";
    if (part->header.count == 0)
        return "the header states no version";
    if (part->library.count == 0)
        return "the file states no version";
    return "the majors agree, and the library's name gives no more";
}

static CuStatus status_of_files(CuComponentId id, const CuPart *part) {
    const bool has_library = part->library_path || part->archive_path;
    if (part->damaged)
        return CU_STATUS_UNKNOWN;
    if (!has_library)
        return part->header_path ? CU_STATUS_HEADER_ONLY : CU_STATUS_ABSENT;
    return part->header_path ? cu_part_compare(id, part->header, part->library) : CU_STATUS_LIBRARY_ONLY;
}

static void judge(const CuToolkit *toolkit, CuComponentId id, CuPart *part) {
    part->status = status_of_files(id, part);
    if (part->damaged || part->status == CU_STATUS_ABSENT)
        return;
    if (part->status == CU_STATUS_MISMATCH) {
        part->note = g_strdup_printf("the header is %s, the %s is %s", cu_version_text(part->header).text,
                                     cu_component(id)->program ? "program" : "library",
                                     cu_version_text(part->library).text);
        return;
    }
    part->note = foreign_note(toolkit, id, part);
    if (part->note)
        part->status = CU_STATUS_MISMATCH;
    else if (part->status == CU_STATUS_UNKNOWN)
        part->note = g_strdup(why_unknown(id, part));
}

void cu_part_read(const CuContext *context, CuToolkit *toolkit, CuComponentId id) {
    const CuComponent *component = cu_component(id);
    CuPart *part = &toolkit->parts[id];
    if (component->program)
        read_program(context, toolkit, id, part);
    if (!component->program || part->library_path)
        read_header(toolkit, id, part);
    if (component->library)
        read_library(toolkit, id, part);
    judge(toolkit, id, part);
}
