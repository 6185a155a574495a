#include "core/install/store/disk.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool cu_disk_flush(const char *folder, GError **error) {
    g_auto(CuFd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && syncfs(fd) == 0) || cu_fail_errno(error, "cannot flush %s", folder);
}

bool cu_folder_flush(const char *folder, GError **error) {
    g_auto(CuFd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
           cu_fail_errno(error, "cannot flush %s", folder);
}

bool cu_space_check(const char *folder, gint64 bytes, GError **error) {
    struct statvfs status;
    /* Some network file systems report no size at all. */
    if (bytes <= 0 || statvfs(folder, &status) != 0 || status.f_blocks == 0 ||
        status.f_bavail * status.f_frsize >= (guint64)bytes)
        return true;
    g_autofree char *needed = g_format_size((guint64)bytes);
    g_autofree char *free_bytes = g_format_size(status.f_bavail * status.f_frsize);
    return cu_fail(error,
                   "there is not enough space in %s: this needs about %s while it runs, and %s is free. "
                   "Take --profile minimal, or another --store",
                   folder, needed, free_bytes);
}

gint64 cu_space_used(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) ? status.st_size : 0;
    g_autoptr(GPtrArray) names = cu_folder_list(path);
    gint64 total = 0;
    CU_EACH (const char *, name, names) {
        g_autofree char *child = cu_path(path, name);
        total += cu_space_used(child);
    }
    return total;
}
