#include "core/link/elf.h"

#include "core/base/files.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_TEXT = 256, SCAN_BYTES = 128 * 1024 };

typedef struct {
    CuFd fd;
    Elf *elf;
    guint64 size;
} ElfFile;

static void close_file(ElfFile *file) {
    elf_end(file->elf);
    cu_fd_clear(&file->fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, close_file)

static bool open_file(ElfFile *file, const char *path, GError **error) {
    struct stat status;
    file->fd = cu_file_open(path, &status, error);
    if (file->fd < 0)
        return false;
    file->size = (guint64)status.st_size;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return cu_fail(error, "%s is %s", path, file->size ? "not an ELF file" : "empty");
    if (header.e_shoff > file->size ||
        header.e_shoff + (guint64)header.e_shnum * header.e_shentsize > file->size)
        return cu_fail(error, "%s is truncated", path);
    return true;
}

static char *read_text(const ElfFile *file, guint64 offset) {
    char text[LONGEST_TEXT + 1] = {0};
    return pread(file->fd, text, LONGEST_TEXT, (off_t)offset) < 0 ? NULL
                                                                  : g_strndup(text, strcspn(text, "\n"));
}

char *cu_elf_soname(const char *path, GError **error) {
    g_auto(ElfFile) file = {.fd = -1};
    if (!open_file(&file, path, error))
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

static char *scan_range(const ElfFile *file, guint64 start, guint64 size, const char *marker) {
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
    g_auto(ElfFile) file = {.fd = -1};
    size_t names = 0;
    if (!open_file(&file, path, NULL) || elf_getshdrstrndx(file.elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(file.elf, names, header.sh_name), ".rodata") == 0)
            return scan_range(&file, header.sh_offset, header.sh_size, marker);
    }
    return NULL;
}
