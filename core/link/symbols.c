#include "core/link/symbols.h"

#include "core/base/text.h"

#include <string.h>

/* Version numbers have 15 bits, so no honest file lists more. */
enum { VERSION_MASK = 0x7fff, FIRST_NAMED_VERSION = 2, HASH_HEADER_WORDS = 4 };

static const char *text_at(const CuBinary *binary, CuSymbolTable table, size_t offset) {
    return elf_strptr(binary->file.elf, binary->tables[table].strings, offset);
}

static guint version_number(const CuBinary *binary, int symbol) {
    GElf_Versym number = 0;
    gelf_getversym(binary->tables[CU_TABLE_VERSIONS].data, symbol, &number);
    return number & VERSION_MASK;
}

/* Whether a version record may start here. libelf reads it in place, so it has to be aligned. */
static bool is_record(guint64 offset) {
    return offset < G_MAXINT && offset % sizeof(Elf64_Word) == 0;
}

/* The number that the binary gives VERSION, or 0. */
static guint defined_version(const CuBinary *binary, const char *version) {
    Elf_Data *data = binary->tables[CU_TABLE_VERSIONS_DEFINED].data;
    GElf_Verdef record;
    GElf_Verdaux name;
    for (guint64 at = 0; is_record(at) && gelf_getverdef(data, (int)at, &record); at += record.vd_next) {
        if (is_record(at + record.vd_aux) && gelf_getverdaux(data, (int)(at + record.vd_aux), &name) &&
            g_strcmp0(text_at(binary, CU_TABLE_VERSIONS_DEFINED, name.vda_name), version) == 0 &&
            !(record.vd_flags & VER_FLG_BASE))
            return record.vd_ndx;
        if (!record.vd_next)
            break;
    }
    return 0;
}

bool cu_binary_has_version(const CuBinary *binary, const char *version) {
    return !binary->tables[CU_TABLE_VERSIONS_DEFINED].data || defined_version(binary, version);
}

static bool is_definition(const CuBinary *binary, int index, const char *name, const char *version) {
    GElf_Sym symbol;
    if (!gelf_getsym(binary->tables[CU_TABLE_SYMBOLS].data, index, &symbol) || symbol.st_shndx == SHN_UNDEF ||
        g_strcmp0(text_at(binary, CU_TABLE_SYMBOLS, symbol.st_name), name) != 0)
        return false;
    const guint number = version_number(binary, index);
    return !version || number < FIRST_NAMED_VERSION || number == defined_version(binary, version);
}

static guint32 word_at(const Elf_Data *data, guint64 index) {
    guint32 word = 0;
    if (index < data->d_size / sizeof word)
        memcpy(&word, (const char *)data->d_buf + index * sizeof word, sizeof word);
    return word;
}

/* The GNU table: a header, a Bloom filter of 64-bit words, the buckets, then one hash for each symbol. */
static bool hash_defines(const CuBinary *binary, const Elf_Data *table, const char *name,
                         const char *version) {
    const guint32 hash = (guint32)elf_gnu_hash(name);
    const guint32 bucket_count = word_at(table, 0);
    const guint32 first_hashed = word_at(table, 1);
    const guint64 buckets = HASH_HEADER_WORDS + 2 * (guint64)word_at(table, 2);
    guint32 index = bucket_count ? word_at(table, buckets + hash % bucket_count) : 0;
    for (guint32 link = 0; index && index >= first_hashed && index < G_MAXINT && !(link & 1); index++) {
        link = word_at(table, buckets + bucket_count + index - first_hashed);
        if (!link)
            break;
        if ((link | 1) == (hash | 1) && is_definition(binary, (int)index, name, version))
            return true;
    }
    return false;
}

bool cu_binary_defines(const CuBinary *binary, const char *name, const char *version) {
    const Elf_Data *symbols = binary->tables[CU_TABLE_SYMBOLS].data;
    if (!cu_binary_is_loadable(binary))
        return g_hash_table_contains(binary->defined, name);
    if (binary->native && binary->tables[CU_TABLE_HASH].data)
        return hash_defines(binary, binary->tables[CU_TABLE_HASH].data, name, version);
    const size_t count =
        symbols ? symbols->d_size / gelf_fsize(binary->file.elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    for (size_t i = 1; i < count; i++)
        if (is_definition(binary, (int)i, name, version))
            return true;
    return false;
}

/* BUDGET bounds the work, since hostile records can point at the same list again and again. */
static void add_versions_of_file(const CuBinary *binary, guint64 at, const char *file, GArray *versions,
                                 guint *budget) {
    Elf_Data *data = binary->tables[CU_TABLE_VERSIONS_NEEDED].data;
    GElf_Vernaux record;
    for (; *budget && is_record(at) && gelf_getvernaux(data, (int)at, &record); at += record.vna_next) {
        const guint number = record.vna_other & VERSION_MASK;
        const char *version = text_at(binary, CU_TABLE_VERSIONS_NEEDED, record.vna_name);
        --*budget;
        g_array_set_size(versions, MAX(versions->len, number + 1));
        if (version && file && !(record.vna_flags & VER_FLG_WEAK))
            g_array_index(versions, CuImport, number) = (CuImport){NULL, version, file};
        if (!record.vna_next)
            break;
    }
}

/* Indexed by the number that symbols refer to them by, so it has gaps. */
static GArray *index_versions_needed(const CuBinary *binary) {
    GArray *versions = g_array_new(FALSE, TRUE, sizeof(CuImport));
    Elf_Data *data = binary->tables[CU_TABLE_VERSIONS_NEEDED].data;
    guint budget = VERSION_MASK;
    GElf_Verneed record;
    for (guint64 at = 0; is_record(at) && gelf_getverneed(data, (int)at, &record); at += record.vn_next) {
        add_versions_of_file(binary, at + record.vn_aux,
                             text_at(binary, CU_TABLE_VERSIONS_NEEDED, record.vn_file), versions, &budget);
        if (!record.vn_next)
            break;
    }
    return versions;
}

GArray *cu_binary_versions_needed(const CuBinary *binary) {
    g_autoptr(GArray) indexed = index_versions_needed(binary);
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(CuImport));
    for (guint i = 0; i < indexed->len; i++)
        if (g_array_index(indexed, CuImport, i).version)
            g_array_append_val(versions, g_array_index(indexed, CuImport, i));
    return versions;
}

static void add_dynamic_imports(const CuBinary *binary, GArray *imports) {
    g_autoptr(GArray) versions = index_versions_needed(binary);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(binary->tables[CU_TABLE_SYMBOLS].data, i, &symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL)
            continue;
        const guint number = version_number(binary, i);
        CuImport import = number < versions->len ? g_array_index(versions, CuImport, number) : (CuImport){0};
        if ((import.name = text_at(binary, CU_TABLE_SYMBOLS, symbol.st_name)))
            g_array_append_val(imports, import);
    }
}

GArray *cu_binary_imports(const CuBinary *binary) {
    GArray *imports = g_array_new(FALSE, FALSE, sizeof(CuImport));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (cu_binary_is_loadable(binary))
        add_dynamic_imports(binary, imports);
    CU_EACH (char *, name, binary->undefined) {
        const CuImport import = {name, NULL, NULL};
        if (!g_hash_table_contains(binary->defined, name) && g_hash_table_add(seen, name))
            g_array_append_val(imports, import);
    }
    return imports;
}

bool cu_binary_uses(const CuBinary *binary, const char *name) {
    g_autoptr(GArray) imports = cu_binary_imports(binary);
    for (guint i = 0; i < imports->len; i++)
        if (g_str_equal(g_array_index(imports, CuImport, i).name, name))
            return true;
    return false;
}
