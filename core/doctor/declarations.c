#include "core/doctor/declarations.h"

#include <string.h>

enum { HEADER_BYTES = 16 * 1024 * 1024 };

static bool is_word_character(char byte) {
    return g_ascii_isalnum(byte) || byte == '_';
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

const char *cu_folder_declares(CuDiagnosis *diagnosis, const char *folder, const char *name) {
    const CuLifetime *lifetime = cu_lifetime_of(diagnosis, name);
    const CuFamily *family = cu_family_of_name(name);
    const char *usual = lifetime ? cu_keep(diagnosis, cu_path(folder, lifetime->header)) : NULL;
    if (usual && file_declares(usual, name))
        return usual;
    if (!family || strchr(name, '.'))
        return NULL;
    g_autoptr(GPtrArray) headers = cu_folder_glob(folder, cu_format(diagnosis, "%s*", family->header));
    CU_EACH (const char *, header, headers)
        if (g_str_has_suffix(header, ".h") && g_strcmp0(header, usual) != 0 && file_declares(header, name))
            return cu_keep(diagnosis, g_strdup(header));
    return NULL;
}

const char *cu_toolkit_declares(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const char *name) {
    const char *header = NULL;
    CU_EACH (const CuFolder *, folder, toolkit->folders[CU_FOLDER_INCLUDE])
        if (!header)
            header = cu_folder_declares(diagnosis, folder->path, name);
    return header;
}

/* A rename is `#define cuMemAlloc cuMemAlloc_v2`, and may wrap the new name in a macro for the default
 * stream. */
const char *cu_header_renames(CuDiagnosis *diagnosis, const char *header, const char *name) {
    g_autofree char *text = cu_file_read_text(header, HEADER_BYTES, NULL);
    for (const char *at = text; at && (at = find_word(text, at, name)); at++) {
        const char *before = at;
        while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        g_autofree char *rest = g_strndup(at + strlen(name), strcspn(at + strlen(name), "\n"));
        const char *renamed = strstr(rest, name);
        if (before - text >= 6 && g_str_has_prefix(before - 6, "define") && renamed &&
            renamed[strlen(name)] == '_')
            return cu_keep(diagnosis,
                           g_strndup(renamed, strspn(renamed, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")));
    }
    return NULL;
}
