#include "core/link/ldcache.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/text.h"

#include <string.h>
#include <sys/mman.h>

enum { ABI_MASK = 0xff00, OLD_HEADER_BYTES = 16, OLD_ENTRY_BYTES = 12 };

typedef struct {
    char magic[20];
    guint32 count;
    guint32 unused[6];
} CacheHeader;

typedef struct {
    guint32 flags;
    guint32 name;
    guint32 path;
    guint32 unused[3];
} CacheEntry;

/* Before glibc 2.32 a table in an older format comes first. */
static size_t find_header(const char *bytes, size_t size) {
    static const char old_magic[] = "ld.so-1.7.0";
    guint32 count = 0;
    if (size < OLD_HEADER_BYTES || memcmp(bytes, old_magic, strlen(old_magic)) != 0)
        return 0;
    memcpy(&count, bytes + sizeof old_magic, sizeof count);
    return (OLD_HEADER_BYTES + (size_t)count * OLD_ENTRY_BYTES + 7) & ~(size_t)7;
}

GPtrArray *cu_ldcache_search(const char *bytes, size_t size, const char *name) {
    GPtrArray *paths = cu_strings_new();
    const size_t start = find_header(bytes, size);
    CacheHeader header;
    if (start + sizeof header > size)
        return paths;
    bytes += start;
    size -= start;
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.magic, "glibc-ld.so.cache1.1", sizeof header.magic) != 0)
        return paths;
    const size_t compared = g_str_has_suffix(name, "*") ? strlen(name) - 1 : strlen(name) + 1;
    const size_t count = MIN(header.count, (size - sizeof header) / sizeof(CacheEntry));
    for (size_t i = 0; i < count; i++) {
        CacheEntry entry;
        memcpy(&entry, bytes + sizeof header + i * sizeof entry, sizeof entry);
        if ((entry.flags & ABI_MASK) == CU_LD_CACHE_ABI && entry.name + compared <= size &&
            entry.path < size && memcmp(bytes + entry.name, name, compared) == 0)
            g_ptr_array_add(paths,
                            g_strndup(bytes + entry.path, strnlen(bytes + entry.path, size - entry.path)));
    }
    return paths;
}

GPtrArray *cu_ldcache_lookup(const CuContext *context, const char *name) {
    g_autofree char *file = cu_context_system_path(context, "/etc/ld.so.cache");
    struct stat status;
    g_auto(CuFd) fd = cu_file_open(file, &status, NULL);
    char *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return cu_strings_new();
    g_autoptr(GPtrArray) listed = cu_ldcache_search(bytes, (size_t)status.st_size, name);
    munmap(bytes, (size_t)status.st_size);
    GPtrArray *paths = cu_strings_new();
    CU_EACH (const char *, path, listed)
        g_ptr_array_add(paths, cu_context_system_path(context, path));
    return paths;
}
