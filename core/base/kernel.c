#include "core/base/kernel.h"

#include "core/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

/* Old headers lack these numbers, which never change. Since Linux 5.1, all processors share new ones. */
#if defined(__x86_64__)
enum { CALL_RENAMEAT2 = 316, CALL_STATX = 332 };
#elif defined(__aarch64__)
enum { CALL_RENAMEAT2 = 276, CALL_STATX = 291 };
#elif defined(__powerpc64__)
enum { CALL_RENAMEAT2 = 357, CALL_STATX = 383 };
#endif
enum { CALL_CLOSE_RANGE = 436 };
enum { RENAMEAT2_EXCHANGE = 0x2 };
enum { STATX_FROM_SERVER = 0x2000, STATX_WANT_MTIME = 0x40, STATX_RESULT_BYTES = 256 };

/* Containers may allow a billion descriptors, and closing each would take minutes. */
enum { MOST_DESCRIPTORS = 65536 };

/* The name is missing only between two renames, and never shows a folder that is partly removed. */
static bool swap_in_steps(const char *fresh, const char *path, GError **error) {
    g_autofree char *aside = g_strconcat(fresh, ".old", NULL);
    if (!cu_folder_remove(aside, error))
        return false;
    if (rename(path, aside) != 0 && errno != ENOENT)
        return cu_fail_errno(error, "cannot replace %s", path);
    if (rename(fresh, path) != 0) {
        cu_error_set_errno(error, "cannot write %s", path);
        rename(aside, path);
        return false;
    }
    rename(aside, fresh);
    return true;
}

bool cu_kernel_swap_folder(const char *fresh, const char *path, GError **error) {
    return syscall(CALL_RENAMEAT2, AT_FDCWD, fresh, AT_FDCWD, path, RENAMEAT2_EXCHANGE) == 0 ||
           swap_in_steps(fresh, path, error);
}

void cu_kernel_ask_server(const char *folder) {
    uint64_t status[STATX_RESULT_BYTES / sizeof(uint64_t)];
    struct statfs space;
    /* Free space is never cached either, but on some file systems every storage server must report it. */
    if (syscall(CALL_STATX, AT_FDCWD, folder, STATX_FROM_SERVER, STATX_WANT_MTIME, status) != 0 &&
        (errno == ENOSYS || errno == EPERM))
        statfs(folder, &space);
}

void cu_kernel_close_from(int first) {
    struct rlimit limit;
    if (syscall(CALL_CLOSE_RANGE, first, ~0U, 0) == 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    for (int fd = first; (rlim_t)fd < MIN(limit.rlim_cur, MOST_DESCRIPTORS); fd++)
        close(fd);
}
