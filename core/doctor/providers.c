#include "core/doctor/providers.h"

#include "core/toolkit/examine.h"
#include "core/toolkit/spec.h"

#include <string.h>

enum { HEADER_BYTES = 16 * 1024 * 1024, OTHER_MAJOR = 100, FOUND_ONLY_HERE = 10000 };

GPtrArray *cu_providers_all(CuDiagnosis *c) {
    GPtrArray *toolkits = g_ptr_array_new();
    CU_EACH (CuToolkit *, toolkit, cu_diagnosis_inventory(c)->toolkits) {
        cu_toolkit_examine(c->context, toolkit);
        g_ptr_array_add(toolkits, toolkit);
    }
    g_ptr_array_sort(toolkits, cu_toolkit_compare_rank);
    return toolkits;
}

/* The nearer a release is to the one that a project was written for, the less else breaks. */
static int distance(const CuToolkit *toolkit, CuVersion near) {
    const int majors = abs((int)toolkit->version.part[0] - (int)near.part[0]);
    const int minors = (int)toolkit->version.part[1] - (int)near.part[1];
    const int steps =
        !near.count ? 0
        : !majors   ? abs(minors)
                    : majors * OTHER_MAJOR + (toolkit->version.part[0] > near.part[0] ? minors : -minors);
    return steps + (toolkit->trust == CU_TRUST_LOCAL ? FOUND_ONLY_HERE : 0);
}

CuProvider cu_provider_choose(CuDiagnosis *c, const CuToolkit *preferred, CuVersion near, CuProbe probe,
                              const void *wanted) {
    const CuToolkit *const first[] = {preferred, cu_diagnosis_active(c)};
    CuProvider best = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        if (first[i] && (best.path = probe(c, first[i], wanted)))
            return (CuProvider){first[i], best.path};
    g_autoptr(GPtrArray) toolkits = cu_providers_all(c);
    CU_EACH (const CuToolkit *, toolkit, toolkits) {
        const bool better = !best.toolkit || distance(toolkit, near) < distance(best.toolkit, near);
        const char *path = better ? probe(c, toolkit, wanted) : NULL;
        if (path)
            best = (CuProvider){toolkit, path};
    }
    return best;
}

static const char *find_file(CuDiagnosis *c, const CuToolkit *toolkit, CuFolderKind kind, const char *name) {
    const char *path = cu_diagnosis_keep(c, cu_toolkit_find(toolkit, kind, name));
    return path && cu_is_file(path) ? path : NULL;
}

const char *cu_probe_file(CuDiagnosis *c, const CuToolkit *toolkit, const void *name) {
    const char *path = find_file(c, toolkit, CU_FOLDER_LIB, name);
    const CuBinary *binary = cu_diagnosis_binary(c, path);
    return binary && (!binary->soname || g_str_has_prefix(binary->soname, name) ||
                      g_str_has_prefix(name, binary->soname))
               ? path
               : NULL;
}

/* Wheels have only the name with a number. */
const char *cu_probe_linkable(CuDiagnosis *c, const CuToolkit *toolkit, const void *name) {
    const char *shared = *(const char *)name == ':' ? (const char *)name + 1
                                                    : cu_diagnosis_text(c, "lib%s.so", (const char *)name);
    const char *path = find_file(c, toolkit, CU_FOLDER_LIB, shared);
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB])
        CU_EACH (const char *, file, cu_folder_names(folder, CU_FOLDER_LIB))
            if (!path && g_str_has_prefix(file, shared))
                path = find_file(c, toolkit, CU_FOLDER_LIB, file);
    path = path ? path
                : find_file(c, toolkit, CU_FOLDER_LIB, cu_diagnosis_text(c, "lib%s.a", (const char *)name));
    return path || !cu_is_driver_library(shared)
               ? path
               : find_file(c, toolkit, CU_FOLDER_LIB, cu_diagnosis_text(c, "stubs/%s", shared));
}

const char *cu_probe_symbol(CuDiagnosis *c, const CuToolkit *toolkit, const void *symbol) {
    const CuFamily *family = cu_family_of_name(symbol);
    const char *usual = family ? cu_probe_linkable(c, toolkit, family->library) : NULL;
    if (!family || cu_diagnosis_defines(c, usual, symbol))
        return usual;
    /* NPP and cuDNN come in parts, and some functions are only in an archive. */
    const char *start =
        cu_diagnosis_text(c, "lib%s", g_str_equal(family->library, "cudart") ? "cudadevrt" : family->library);
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB]) {
        CU_EACH (const char *, file, cu_folder_names(folder, CU_FOLDER_LIB)) {
            const bool is_part = g_str_has_prefix(file, start) && !(usual && strstr(file, "_static")) &&
                                 !g_str_equal(start, "libcuda");
            const char *path = is_part ? cu_diagnosis_keep(c, cu_path(folder->path, file)) : NULL;
            if (cu_diagnosis_defines(c, path, symbol))
                return path;
        }
    }
    return NULL;
}

const char *cu_probe_header(CuDiagnosis *c, const CuToolkit *toolkit, const void *header) {
    const char *path = find_file(c, toolkit, CU_FOLDER_INCLUDE, header);
    return path ? path
                : find_file(c, toolkit, CU_FOLDER_INCLUDE,
                            cu_diagnosis_text(c, "cccl/%s", (const char *)header));
}

const char *cu_probe_compiler(CuDiagnosis *c G_GNUC_UNUSED, const CuToolkit *toolkit,
                              const void *unused G_GNUC_UNUSED) {
    return toolkit->can_compile && toolkit->parts[CU_NVCC].status != CU_STATUS_MISMATCH ? toolkit->nvcc
                                                                                        : NULL;
}

const char *cu_probe_release(CuDiagnosis *c, const CuToolkit *toolkit, const void *range) {
    return cu_release_range_has(*(const CuReleaseRange *)range, toolkit->version)
               ? cu_probe_compiler(c, toolkit, NULL)
               : NULL;
}

static bool is_word_character(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

/* NVIDIA's comments mention names that are gone, and each of their lines starts with a star. */
static bool is_in_comment(const char *text, const char *at) {
    const char *line = at;
    while (line > text && line[-1] != '\n')
        line--;
    line += strspn(line, " \t");
    const size_t before = line < at ? (size_t)(at - line) : 0;
    return line[0] == '*' || memmem(line, before, "//", 2) ||
           (memmem(line, before, "/*", 2) && !memmem(line, before, "*/", 2));
}

static const char *find_word(const char *text, const char *from, const char *word) {
    for (const char *at = from; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]) &&
            !is_in_comment(text, at))
            return at;
    return NULL;
}

static bool text_declares(const char *text, const char *name) {
    const char *dot = strchr(name, '.');
    if (!dot)
        return find_word(text, text, name) != NULL;
    g_autofree char *type = g_strndup(name, (size_t)(dot - name));
    for (const char *at = text; (at = find_word(text, at, type)); at++) {
        const char *body = at + strlen(type) + strspn(at + strlen(type), " \t\r\n");
        const char *member = *body == '{' ? find_word(text, body, dot + 1) : NULL;
        if (member)
            return member < (strstr(body, "\n}") ?: member);
    }
    return false;
}

static bool file_declares(const char *path, const char *name) {
    g_autofree char *text = cu_file_read_text(path, HEADER_BYTES, NULL);
    return text && text_declares(text, name);
}

const char *cu_folder_declares(CuDiagnosis *c, const char *folder, const char *name) {
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), name);
    const CuFamily *family = cu_family_of_name(name);
    const char *usual = lifetime ? cu_diagnosis_keep(c, cu_path(folder, lifetime->header)) : NULL;
    if (usual && file_declares(usual, name))
        return usual;
    if (!family || strchr(name, '.'))
        return NULL;
    g_autoptr(GPtrArray) headers = cu_folder_glob(folder, cu_diagnosis_text(c, "%s*", family->header));
    CU_EACH (const char *, header, headers)
        if (g_str_has_suffix(header, ".h") && g_strcmp0(header, usual) != 0 && file_declares(header, name))
            return cu_diagnosis_keep(c, g_strdup(header));
    return NULL;
}

const char *cu_toolkit_declares(CuDiagnosis *c, const CuToolkit *toolkit, const char *name) {
    const char *header = NULL;
    CU_EACH (const CuFolder *, folder, toolkit->folders[CU_FOLDER_INCLUDE])
        header = header ? header : cu_folder_declares(c, folder->path, name);
    return header;
}

/* A rename is `#define cuMemAlloc cuMemAlloc_v2`, and may wrap the new name in a macro for the default
 * stream. */
const char *cu_header_renames(CuDiagnosis *c, const char *header, const char *name) {
    g_autofree char *text = cu_file_read_text(header, HEADER_BYTES, NULL);
    for (const char *at = text; at && (at = find_word(text, at, name)); at++) {
        const char *before = at;
        while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        g_autofree char *rest = g_strndup(at + strlen(name), strcspn(at + strlen(name), "\n"));
        const char *renamed = strstr(rest, name);
        if (before - text >= 6 && g_str_has_prefix(before - 6, "define") && renamed &&
            renamed[strlen(name)] == '_')
            return cu_diagnosis_keep(
                c, g_strndup(renamed, strspn(renamed, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")));
    }
    return NULL;
}

const char *cu_link_flag(CuDiagnosis *c, const char *path) {
    const char *name = cu_path_name(path);
    const char *stem = cu_diagnosis_keep(c, g_strndup(name, strcspn(name, ".")));
    const bool plain =
        g_str_has_suffix(name, ".a") ||
        cu_is_same_file(path, cu_diagnosis_text(c, "%s/%s.so", cu_diagnosis_parent(c, path), stem));
    return plain && g_str_has_prefix(stem, "lib") ? cu_diagnosis_text(c, "-l%s", stem + strlen("lib"))
                                                  : cu_diagnosis_text(c, "-l:%s", name);
}

/* A copy of a stub is known by offering the whole interface with next to no code behind it. */
bool cu_is_stub(CuDiagnosis *c, const char *path) {
    const char *real = path ? cu_diagnosis_keep(c, cu_path_real(path)) : NULL;
    if (!real || g_str_has_suffix(cu_diagnosis_parent(c, real), "/stubs"))
        return real != NULL;
    const CuBinary *binary =
        g_str_has_prefix(cu_path_name(path), "libcuda.") ? cu_diagnosis_binary(c, path) : NULL;
    return binary && !binary->has_code && !binary->needed->len &&
           cu_binary_defines(binary, "cuMemsetD2D8_v2", NULL);
}
