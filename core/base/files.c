#include "core/base/files.h"

#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 32, MOST_LINKS = 40, LARGEST_OWN_FILE = 16 << 20 };

void cu_fd_clear(CuFd *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Whether PATH exists and passes through no link. Always false before Linux 5.6, which brought openat2. */
static bool has_no_link(const char *path) {
    enum { CALL_OPENAT2 = 437, OPENAT2_NO_SYMLINKS = 0x4 };
    const struct {
        uint64_t flags, mode, resolve;
    } how = {.flags = O_PATH | O_CLOEXEC, .resolve = OPENAT2_NO_SYMLINKS};
    g_auto(CuFd) fd = (int)syscall(CALL_OPENAT2, AT_FDCWD, path, &how, sizeof how);
    return fd >= 0;
}

char *cu_path_real(const char *path) {
    /* realpath makes a system call for each part of a path. Most paths have no link, and one call shows that.
     */
    const bool is_direct = path[0] == '/' && path[1] != '/' && has_no_link(path);
    return is_direct ? g_canonicalize_filename(path, "/") : realpath(path, NULL);
}

char *cu_path_final_name(const char *path) {
    g_autofree char *at = g_strdup(path);
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        g_autofree char *target = g_file_read_link(at, NULL);
        if (!target)
            break;
        g_autofree char *link = g_steal_pointer(&at);
        const int folder_length = g_path_is_absolute(target) ? 0 : (int)(cu_path_name(link) - link);
        at = g_strdup_printf("%.*s%s", folder_length, link, target);
    }
    return g_strdup(cu_path_name(at));
}

const char *cu_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool cu_path_is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

char *cu_path_find_upwards(const char *folder, const char *name, bool (*test)(const char *)) {
    g_autofree char *at = g_strdup(folder);
    for (;;) {
        g_autofree char *path = cu_path("/", at, name);
        if (test(path))
            return g_steal_pointer(&path);
        char *slash = strrchr(at, '/');
        if (!slash)
            return NULL;
        *slash = '\0';
    }
}

bool cu_is_folder(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool cu_is_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool cu_is_program(const char *path) {
    return access(path, X_OK) == 0 && cu_is_file(path);
}

bool cu_is_same_file(const char *left, const char *right) {
    struct stat first;
    struct stat second;
    return left && right && stat(left, &first) == 0 && stat(right, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool cu_is_present(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool cu_folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_strconcat(folder, "/", name, NULL);
    return access(path, F_OK) == 0;
}

int cu_file_open(const char *path, struct stat *status, GError **error) {
    g_auto(CuFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, status) != 0) {
        if (error)
            cu_error_set_errno(error, "cannot read %s", path);
        return -1;
    }
    if (!S_ISREG(status->st_mode)) {
        cu_error_set(error, "%s is not a regular file", path);
        return -1;
    }
    return g_steal_fd(&fd);
}

static char *read_at_most(int fd, size_t limit, size_t *length) {
    char *bytes = g_malloc(limit + 1);
    ssize_t count = 0;
    *length = 0;
    while (*length < limit && (count = read(fd, bytes + *length, limit - *length)) > 0)
        *length += (size_t)count;
    bytes[*length] = '\0';
    if (count < 0)
        g_clear_pointer(&bytes, g_free);
    return bytes;
}

char *cu_file_read_head(const char *path, size_t limit) {
    struct stat status;
    size_t length = 0;
    g_auto(CuFd) fd = cu_file_open(path, &status, NULL);
    return fd < 0 ? NULL : read_at_most(fd, limit, &length);
}

char *cu_file_read_text(const char *path, size_t limit, GError **error) {
    struct stat status;
    size_t length = 0;
    g_auto(CuFd) fd = cu_file_open(path, &status, error);
    if (fd < 0)
        return NULL;
    if ((size_t)status.st_size > limit) {
        cu_error_set(error, "%s is larger than the limit of %zu KiB", path, limit / 1024);
        return NULL;
    }
    g_autofree char *text = read_at_most(fd, (size_t)status.st_size, &length);
    if (!text)
        cu_error_set_errno(error, "cannot read %s", path);
    else if (strlen(text) != length)
        cu_error_set(error, "%s is not UTF-8 text: save it as UTF-8", path);
    else
        return g_strdup(cu_text_skip_byte_order_mark(text));
    return NULL;
}

/* The file keeps those of its permissions that ALLOWED has too. */
static bool write_whole(const char *path, const char *text, mode_t allowed, GError **error) {
    struct stat status = {.st_mode = 0666};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return cu_fail(error, "cannot write %s: it is not a regular file", path);
    /* GLib gives the new file the old one's permissions, so the old one must lose them first. */
    if (status.st_mode & ACCESSPERMS & ~allowed && chmod(path, status.st_mode & allowed) != 0 &&
        errno != ENOENT)
        return cu_fail_errno(error, "cannot make %s private", path);
    g_autofree char *old = cu_file_read_head(path, strlen(text) + 1);
    if (g_strcmp0(old, text) == 0)
        return true;
    g_autofree char *real = cu_path_real(path);
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents_full(real ? real : path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                 (int)(status.st_mode & allowed), &failure))
        return true;
    /* GLib's message names its temporary file, and ends with the cause. */
    const char *cause = strrchr(failure->message, ':');
    return cu_fail(error, "cannot write %s%s", path, cause ? cause : "");
}

bool cu_file_write(const char *path, const char *text, GError **error) {
    return write_whole(path, text, ACCESSPERMS, error);
}

bool cu_file_write_private(const char *path, const char *text, GError **error) {
    return write_whole(path, text, S_IRWXU, error);
}

bool cu_file_may_replace(const char *path, bool (*is_ours)(const char *text), bool force, GError **error) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return cu_fail(error, "cannot write %s: it is not a regular file", path);
    if (!exists || status.st_size == 0 || force)
        return true;
    g_autofree char *text = cu_file_read_text(path, LARGEST_OWN_FILE, NULL);
    if (text && is_ours(text))
        return true;
    return cu_fail(
        error, "%s exists, and cuenv did not write it. Choose another name, or give --force to overwrite it.",
        path);
}

char *cu_file_stamp(const char *path, struct stat *status) {
    if (stat(path, status) != 0)
        return NULL;
    return g_strdup_printf("%jx-%jx-%jx.%lx-%jx.%lx", (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                           (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                           (uintmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

bool cu_link_replace(const char *target, const char *path, GError **error) {
    g_autofree char *old = g_file_read_link(path, NULL);
    if (g_strcmp0(old, target) == 0)
        return true;
    /* The time keeps apart two machines that share this folder and a process id. */
    g_autofree char *fresh = g_strdup_printf("%s.%d.%" G_GINT64_FORMAT, path, getpid(), g_get_real_time());
    if (symlink(target, fresh) == 0 && rename(fresh, path) == 0)
        return true;
    cu_error_set_errno(error, "cannot write %s", path);
    unlink(fresh);
    return false;
}

GPtrArray *cu_folder_list(const char *path) {
    GPtrArray *names = cu_strings_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    return names;
}

GPtrArray *cu_folder_glob(const char *folder, const char *pattern) {
    GPtrArray *paths = cu_strings_new();
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *at = folder; *at; at++) {
        if (strchr("*?[\\{", *at))
            g_string_append_c(whole, '\\');
        g_string_append_c(whole, *at);
    }
    if (!g_str_has_suffix(folder, "/"))
        g_string_append_c(whole, '/');
    g_string_append(whole, pattern);
    glob_t found;
    if (glob(whole->str, GLOB_BRACE | GLOB_NOSORT, NULL, &found) != 0)
        return paths;
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    cu_strings_sort(paths);
    return paths;
}

bool cu_folder_make(const char *path, GError **error) {
    return cu_is_folder(path) || g_mkdir_with_parents(path, 0777) == 0 ||
           cu_fail_errno(error, "cannot create %s", path);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

bool cu_folder_remove(const char *path, GError **error) {
    return !cu_is_present(path) || nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ||
           cu_fail_errno(error, "cannot remove %s", path);
}

int cu_file_lock(const char *path, GError **error) {
    g_auto(CuFd) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return g_steal_fd(&fd);
    cu_error_set_errno(error, "cannot lock %s", path);
    return -1;
}
