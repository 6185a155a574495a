#include "core/install/unpack/contents.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/install/net/digest.h"
#include "core/install/parallel.h"
#include "core/install/unpack/writer.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { CONTENTS_FORMAT = 1, CONTENTS_BYTES = 128 * 1024 * 1024, MOST_THREADS = 8 };

static void free_entry(void *data) {
    CuEntry *entry = data;
    g_free(entry->path);
    g_free(entry->target);
    g_free(entry->sha256);
    g_free(entry->location);
    g_free(entry);
}

CuContents *cu_contents_new(void) {
    CuContents *contents = g_new0(CuContents, 1);
    contents->entries = g_ptr_array_new_with_free_func(free_entry);
    return contents;
}

void cu_contents_free(CuContents *contents) {
    g_ptr_array_unref(contents->entries);
    g_free(contents->sha256);
    g_free(contents);
}

CuEntry *cu_contents_add(CuContents *contents, const char *path, const char *target) {
    CuEntry *entry = g_new(CuEntry, 1);
    *entry = (CuEntry){.path = g_strdup(path), .target = g_strdup(target)};
    g_ptr_array_add(contents->entries, entry);
    return entry;
}

char *cu_contents_numbered(const char *folder, guint number) {
    return g_strdup_printf("%s/%u", folder, number);
}

static bool has_part(const char *path, const char *part) {
    for (const char *at = path; (at = strstr(at, part)); at++)
        if ((at == path || at[-1] == '/') && (!at[strlen(part)] || at[strlen(part)] == '/'))
            return true;
    return false;
}

/* A target may climb only at its start, where the folders are real ones. After a name, which might be a link,
   no one can say where .. leads. */
bool cu_entry_is_confined(const char *path, const char *target) {
    if (!*path || *path == '/' || has_part(path, "..") || has_part(path, ".") || strstr(path, "//") ||
        g_str_has_suffix(path, "/"))
        return false;
    if (!target)
        return true;
    if (!*target || *target == '/')
        return false;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        while (g_str_has_prefix(target, "./"))
            target += strlen("./");
        if (g_str_has_prefix(target, "../") || g_str_equal(target, ".."))
            target += strlen("..") + (target[2] == '/');
    }
    return !has_part(target, "..");
}

static bool load_entry(CuContents *contents, const json_t *fields, const char *folder, CuStorage storage) {
    const char *path = cu_json_get_text(fields, "path");
    const char *target = cu_json_get_text(fields, "target");
    if (!path || !cu_entry_is_confined(path, target))
        return false;
    const guint number = contents->entries->len;
    CuEntry *entry = cu_contents_add(contents, path, target);
    entry->sha256 = g_strdup(cu_json_get_text(fields, "sha256"));
    entry->size = json_integer_value(json_object_get(fields, "size"));
    entry->executable = json_is_true(json_object_get(fields, "executable"));
    if (storage == CU_STORED_BY_PATH)
        entry->location = cu_path(folder, path);
    else if (!target)
        entry->location = cu_contents_numbered(folder, number);
    return target || entry->sha256;
}

CuContents *cu_contents_load(const char *path, const char *folder, CuStorage storage, GError **error) {
    g_autoptr(json_t) document = cu_json_load(path, CONTENTS_BYTES, error);
    if (!document || !cu_format_check(document, CONTENTS_FORMAT, path, error))
        return NULL;
    g_autoptr(CuContents) contents = cu_contents_new();
    const json_t *files = json_object_get(document, "files");
    contents->sha256 = g_strdup(cu_json_get_text(document, "sha256"));
    contents->is_reusable = json_is_true(json_object_get(document, "reusable"));
    contents->is_from_wheel = json_is_true(json_object_get(document, "from_wheel"));
    for (size_t i = 0; i < json_array_size(files); i++) {
        if (!load_entry(contents, json_array_get(files, i), folder, storage)) {
            cu_error_set(error, "%s: entry %zu is not valid", path, i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&contents);
}

bool cu_file_create(const char *path, const char *bytes, size_t count, bool executable, GError **error) {
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
    const bool written = fd >= 0 && cu_write_at(fd, bytes, count, 0);
    return ((fd < 0 || close(fd) == 0) && written) || cu_fail_errno(error, "cannot write %s", path);
}

static json_t *entry_json(const CuEntry *entry) {
    if (entry->target)
        return json_pack("{ss ss}", "path", entry->path, "target", entry->target);
    return json_pack("{ss sI ss so*}", "path", entry->path, "size", (json_int_t)entry->size, "sha256",
                     entry->sha256, "executable", entry->executable ? json_true() : NULL);
}

char *cu_contents_text(const CuContents *contents) {
    json_t *files = json_array();
    CU_EACH (const CuEntry *, entry, contents->entries)
        json_array_append_new(files, entry_json(entry));
    g_autoptr(json_t) document =
        json_pack("{si ss? sb sb so}", "format", CONTENTS_FORMAT, "sha256", contents->sha256, "reusable",
                  contents->is_reusable, "from_wheel", contents->is_from_wheel, "files", files);
    return json_dumps(document, JSON_COMPACT);
}

static CuDamage compare_bytes(const CuEntry *entry, const char *location) {
    g_autofree char *sha256 = cu_digest_file(location, NULL);
    if (!sha256)
        return CU_DAMAGE_UNREADABLE;
    return g_ascii_strcasecmp(sha256, entry->sha256) == 0 ? CU_DAMAGE_NONE : CU_DAMAGE_CONTENT;
}

CuDamage cu_entry_compare(const CuEntry *entry, const char *location) {
    struct stat status;
    if (lstat(location, &status) != 0)
        return CU_DAMAGE_MISSING;
    if (entry->target) {
        g_autofree char *target = g_file_read_link(location, NULL);
        return g_strcmp0(target, entry->target) == 0 ? CU_DAMAGE_NONE : CU_DAMAGE_LINK;
    }
    if (!S_ISREG(status.st_mode))
        return CU_DAMAGE_TYPE;
    if (status.st_size != entry->size)
        return CU_DAMAGE_SIZE;
    if (entry->executable && !(status.st_mode & S_IXUSR))
        return CU_DAMAGE_MODE;
    return compare_bytes(entry, location);
}

/* Never 0, which is what a copy through an archive or a coarse file system has. */
static long stamp_of(const CuEntry *entry) {
    char digits[sizeof "fffffff"];
    g_strlcpy(digits, entry->sha256, sizeof digits);
    return strtol(digits, NULL, 16) + 1;
}

void cu_entry_stamp(const CuEntry *entry) {
    /* A second ago, since make warns of a time in the future. */
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {time(NULL) - 1, stamp_of(entry)}};
    utimensat(AT_FDCWD, entry->location, times, 0);
}

bool cu_entry_is_untouched(const CuEntry *entry) {
    struct stat status;
    if (entry->target)
        return cu_entry_compare(entry, entry->location) == CU_DAMAGE_NONE;
    if (lstat(entry->location, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != entry->size)
        return false;
    return status.st_mtim.tv_nsec == stamp_of(entry) ||
           compare_bytes(entry, entry->location) == CU_DAMAGE_NONE;
}

static bool check_entry(void *item, void *damaged, GError **error G_GNUC_UNUSED) {
    CuEntry *entry = item;
    entry->damage = entry->location ? cu_entry_compare(entry, entry->location) : CU_DAMAGE_NONE;
    g_atomic_int_add((gint *)damaged, entry->damage != CU_DAMAGE_NONE);
    return true;
}

guint cu_contents_check(CuContents *contents) {
    gint damaged = 0;
    cu_parallel(contents->entries, MIN(g_get_num_processors(), MOST_THREADS), check_entry, &damaged, NULL);
    return (guint)damaged;
}
