#include "core/link/binary.h"

#include <string.h>

/* Each function of a stub is one or two instructions, and the smallest real CUDA library has far more. */
enum { STUB_CODE_BYTES = 24 * 1024 };

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_PPC64
#endif

const char *cu_binary_kind_name(CuBinaryKind kind) {
    static const char *const names[] = {"program", "shared library", "object", "static archive"};
    return names[kind];
}

bool cu_binary_is_loadable(const CuBinary *binary) {
    return binary->kind == CU_BINARY_PROGRAM || binary->kind == CU_BINARY_LIBRARY;
}

static CuSymbolTable table_of(GElf_Word type, bool is_object) {
    static const GElf_Word types[CU_TABLE_COUNT] = {SHT_DYNSYM,      SHT_GNU_HASH,   SHT_GNU_versym,
                                                    SHT_GNU_verneed, SHT_GNU_verdef, SHT_DYNAMIC};
    if (is_object)
        return type == SHT_SYMTAB ? CU_TABLE_SYMBOLS : CU_TABLE_COUNT;
    CuSymbolTable table = 0;
    while (table < CU_TABLE_COUNT && types[table] != type)
        table++;
    return table;
}

static void note_contents(CuBinary *binary, Elf *elf, size_t names, const GElf_Shdr *header) {
    const char *name = header->sh_type == SHT_PROGBITS ? elf_strptr(elf, names, header->sh_name) : NULL;
    if (header->sh_flags & SHF_EXECINSTR && header->sh_size > STUB_CODE_BYTES)
        binary->has_code = true;
    if (name && (g_str_equal(name, ".nv_fatbin") || g_str_equal(name, "__nv_relfatbin"))) {
        const CuExtent extent = {(guint64)elf_getbase(elf) + header->sh_offset, header->sh_size};
        g_array_append_val(binary->fat_binaries, extent);
    }
}

static bool read_sections(CuBinary *binary, Elf *elf, guint64 size, bool is_object) {
    size_t names = 0;
    memset(binary->tables, 0, sizeof binary->tables);
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_NOBITS &&
             (header.sh_offset > size || header.sh_size > size - header.sh_offset)))
            return false;
        const CuSymbolTable table = table_of(header.sh_type, is_object);
        if (table == CU_TABLE_COUNT)
            note_contents(binary, elf, names, &header);
        else if (!binary->tables[table].data)
            binary->tables[table] = (CuSection){elf_getdata(section, NULL), header.sh_link};
    }
    return true;
}

static void read_object_symbols(CuBinary *binary, Elf *elf) {
    const CuSection *table = &binary->tables[CU_TABLE_SYMBOLS];
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table->data, i, &symbol); i++) {
        const int binding = GELF_ST_BIND(symbol.st_info);
        const char *name = binding == STB_LOCAL ? NULL : elf_strptr(elf, table->strings, symbol.st_name);
        if (name && symbol.st_shndx != SHN_UNDEF)
            g_hash_table_add(binary->defined, g_string_chunk_insert_const(binary->names, name));
        else if (name && binding != STB_WEAK)
            g_ptr_array_add(binary->undefined, g_string_chunk_insert_const(binary->names, name));
    }
}

static void read_dynamic(CuBinary *binary) {
    const CuSection *table = &binary->tables[CU_TABLE_DYNAMIC];
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(table->data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const GElf_Sxword tag = entry.d_tag;
        const bool is_text = tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH;
        char *text = is_text ? elf_strptr(binary->file.elf, table->strings, entry.d_un.d_val) : NULL;
        if (text && tag == DT_NEEDED)
            g_ptr_array_add(binary->needed, text);
        else if (text && tag == DT_SONAME)
            binary->soname = text;
        else if (text && tag == DT_RPATH)
            binary->rpath = text;
        else if (text)
            binary->runpath = text;
        if (tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            binary->kind = CU_BINARY_PROGRAM;
        if (tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_NODEFLIB)
            binary->skips_system_folders = true;
    }
}

/* A position-independent program looks like a library until its dynamic section is read. */
static CuBinaryKind kind_of(const GElf_Ehdr *header) {
    if (header->e_type == ET_REL)
        return CU_BINARY_OBJECT;
    return header->e_type == ET_DYN ? CU_BINARY_LIBRARY : CU_BINARY_PROGRAM;
}

static bool read_elf(CuBinary *binary, Elf *elf, guint64 size, const char *name, GError **error) {
    GElf_Ehdr header;
    if (!cu_elf_check(elf, size, name, error) || !gelf_getehdr(elf, &header))
        return false;
    const bool is_object = header.e_type == ET_REL || binary->kind == CU_BINARY_ARCHIVE;
    binary->native = header.e_machine == OWN_MACHINE && header.e_ident[EI_CLASS] == ELFCLASS64;
    if (binary->kind != CU_BINARY_ARCHIVE)
        binary->kind = kind_of(&header);
    if (!elf_nextscn(elf, NULL))
        return cu_fail(error, "%s has no section headers to read", name);
    if (!read_sections(binary, elf, size, is_object))
        return cu_fail(error, "%s is damaged: a section lies outside the file", name);
    if (is_object)
        read_object_symbols(binary, elf);
    else
        read_dynamic(binary);
    return true;
}

/* libelf cuts a member's size down to what the file holds, so the stated size is read from its header. */
static bool read_member(CuBinary *binary, Elf *member, guint64 *end, GError **error) {
    enum { SIZE_FIELD_BYTES = 10, SIZE_FIELD_BEFORE_DATA = 12 };
    const Elf_Arhdr *header = elf_getarhdr(member);
    const guint64 start = (guint64)elf_getbase(member);
    g_autofree char *stated =
        g_strndup(elf_rawfile(binary->file.elf, NULL) + start - SIZE_FIELD_BEFORE_DATA, SIZE_FIELD_BYTES);
    const guint64 size = g_ascii_strtoull(stated, NULL, 10);
    if (!header || size > binary->file.size - start)
        return cu_fail(error, "%s is truncated", binary->path);
    *end = start + size;
    g_autofree char *name = g_strdup_printf("%s(%s)", binary->path, header->ar_name);
    return elf_kind(member) != ELF_K_ELF || read_elf(binary, member, size, name, error);
}

static bool read_archive(CuBinary *binary, GError **error) {
    guint64 end = strlen("!<arch>\n");
    binary->kind = CU_BINARY_ARCHIVE;
    binary->native = true;
    Elf *member = NULL;
    for (Elf_Cmd next = ELF_C_READ_MMAP; (member = elf_begin(binary->file.fd, next, binary->file.elf));) {
        const bool whole = read_member(binary, member, &end, error);
        next = elf_next(member);
        elf_end(member);
        if (!whole)
            return false;
    }
    memset(binary->tables, 0, sizeof binary->tables);
    /* Members are padded to an even size. */
    return end + 1 >= binary->file.size ||
           cu_fail(error, "%s is a damaged or truncated archive", binary->path);
}

CuBinary *cu_binary_open(const char *path, GError **error) {
    g_autoptr(CuBinary) binary = g_new0(CuBinary, 1);
    binary->path = g_strdup(path);
    binary->needed = g_ptr_array_new();
    binary->fat_binaries = g_array_new(FALSE, FALSE, sizeof(CuExtent));
    binary->defined = g_hash_table_new(g_str_hash, g_str_equal);
    binary->undefined = g_ptr_array_new();
    binary->names = g_string_chunk_new(4096);
    if (!cu_elf_file_open(&binary->file, path, ELF_C_READ_MMAP, error))
        return NULL;
    const bool read = elf_kind(binary->file.elf) == ELF_K_AR
                          ? read_archive(binary, error)
                          : read_elf(binary, binary->file.elf, binary->file.size, path, error);
    return read ? g_steal_pointer(&binary) : NULL;
}

void cu_binary_free(CuBinary *binary) {
    g_free(binary->path);
    g_ptr_array_unref(binary->needed);
    g_array_unref(binary->fat_binaries);
    g_hash_table_unref(binary->defined);
    g_ptr_array_unref(binary->undefined);
    g_string_chunk_free(binary->names);
    cu_elf_file_clear(&binary->file);
    g_free(binary);
}
