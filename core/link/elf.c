#include "core/link/elf.h"

#include "core/link/elf_file.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_TEXT = 256, SCAN_BYTES = 128 * 1024 };

static bool open_elf(CuElfFile *file, const char *path, GError **error) {
    return cu_elf_file_open(file, path, ELF_C_READ, error) &&
           cu_elf_check(file->elf, file->size, path, error);
}

static char *read_text(const CuElfFile *file, guint64 offset) {
    char text[LONGEST_TEXT + 1] = {0};
    return pread(file->fd, text, LONGEST_TEXT, (off_t)offset) < 0 ? NULL
                                                                  : g_strndup(text, strcspn(text, "\n"));
}

char *cu_elf_soname(const char *path, GError **error) {
    g_auto(CuElfFile) file = {.fd = -1};
    if (!open_elf(&file, path, error))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        GElf_Shdr header;
        GElf_Shdr strings;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC ||
            !gelf_getshdr(elf_getscn(file.elf, header.sh_link), &strings))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Dyn entry;
        char *soname = NULL;
        /* Read in place: elf_strptr would load a string table of megabytes. */
        for (int i = 0; gelf_getdyn(data, i, &entry); i++)
            if (entry.d_tag == DT_SONAME && (soname = read_text(&file, strings.sh_offset + entry.d_un.d_val)))
                return soname;
    }
    return g_strdup("");
}

static char *scan_range(const CuElfFile *file, guint64 start, guint64 size, const char *marker) {
    const size_t overlap = strlen(marker);
    g_autofree char *bytes = g_malloc(SCAN_BYTES + overlap);
    for (guint64 at = start; at - start < size && at < file->size; at += SCAN_BYTES) {
        const ssize_t count = pread(file->fd, bytes, SCAN_BYTES + overlap, (off_t)at);
        const char *found = count > 0 ? memmem(bytes, (size_t)count, marker, overlap) : NULL;
        if (found)
            return read_text(file, at + (guint64)(found - bytes) + overlap);
    }
    return NULL;
}

char *cu_elf_find_text(const char *path, const char *marker) {
    g_auto(CuElfFile) file = {.fd = -1};
    size_t names = 0;
    if (!open_elf(&file, path, NULL) || elf_getshdrstrndx(file.elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(file.elf, names, header.sh_name), ".rodata") == 0)
            return scan_range(&file, header.sh_offset, header.sh_size, marker);
    }
    return NULL;
}
