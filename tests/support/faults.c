/* Preloaded into cuenv-install, to fail at a chosen point among the calls that change the disk.
   FAULT_AT counts them from 1. FAULT is "kill" for SIGKILL there, or "full" for ENOSPC from there on.
   FAULT_LOG gets each call's name. FREE_BYTES sets what statvfs says. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *setting(const char *name) {
    return strcmp(program_invocation_short_name, "cuenv-install") == 0 ? getenv(name) : NULL;
}

static bool fails(const char *call, bool needs_space) {
    static atomic_long calls;
    const long number = ++calls;
    const char *log = setting("FAULT_LOG");
    const char *at = setting("FAULT_AT");
    const char *kind = setting("FAULT");
    const int fd = log ? open(log, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
    if (fd >= 0) {
        dprintf(fd, "%s\n", call);
        close(fd);
    }
    if (!at || !kind || number < strtol(at, NULL, 10))
        return false;
    if (strcmp(kind, "kill") == 0)
        raise(SIGKILL);
    errno = ENOSPC;
    return needs_space;
}

ssize_t pwrite(int fd, const void *bytes, size_t count, off_t offset) {
    return fails("pwrite", true) ? -1 : REAL(pwrite)(fd, bytes, count, offset);
}

int mkdirat(int fd, const char *path, mode_t mode) {
    return fails("mkdirat", true) ? -1 : REAL(mkdirat)(fd, path, mode);
}

int linkat(int from_fd, const char *from, int to_fd, const char *to, int flags) {
    return fails("linkat", true) ? -1 : REAL(linkat)(from_fd, from, to_fd, to, flags);
}

/* Not passed on: it would wait for all that other programs have written, hundreds of times over. */
int syncfs(int fd) {
    (void)fd;
    return fails("syncfs", true) ? -1 : 0;
}

int rename(const char *from, const char *to) {
    return fails("rename", true) ? -1 : REAL(rename)(from, to);
}

int remove(const char *path) {
    return fails("remove", false) ? -1 : REAL(remove)(path);
}

int statvfs(const char *path, struct statvfs *status) {
    const int result = REAL(statvfs)(path, status);
    const char *free_bytes = setting("FREE_BYTES");
    if (free_bytes)
        status->f_bavail = strtoul(free_bytes, NULL, 10) / status->f_frsize;
    return result;
}
