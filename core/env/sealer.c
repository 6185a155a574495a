#include "core/env/sealer.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *text) {
    g_auto(CuFd) fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);
}

/* The user stays who they are, so the command has no privilege and its files are theirs. */
static bool enter_user_namespace(void) {
    g_autofree char *user = g_strdup_printf("%1$u %1$u 1", geteuid());
    g_autofree char *group = g_strdup_printf("%1$u %1$u 1", getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

/* Mounts that appear outside later, as an automounter's do, come in. None goes out. */
static bool enter_namespace(void) {
    return (unshare(CLONE_NEWNS) == 0 || enter_user_namespace()) &&
           mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

/* 0, or why not. A child tries, since Ubuntu lets a process in and then refuses its mounts. */
static int try_namespace(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(enter_namespace() ? 0 : errno);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

static bool run_quietly(const CuContext *context, const char *const *command, char **complaint) {
    int status = 0;
    const GSpawnFlags flags = G_SPAWN_STDOUT_TO_DEV_NULL | (complaint ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    return g_spawn_sync(NULL, (char **)command, context->env, flags, NULL, NULL, NULL, complaint, &status,
                        NULL) &&
           status == 0;
}

/* The driver makes this device on first use through a set-user-id program, which is powerless in a seal. */
static void make_gpu_devices(const CuContext *context) {
    g_autofree char *device = cu_context_system_path(context, "/dev/nvidia-uvm");
    g_autofree char *program = cu_context_system_path(context, "/usr/bin/nvidia-modprobe");
    if (!cu_is_present(device) && cu_is_program(program))
        run_quietly(context, (const char *const[]){program, "-u", "-c=0", NULL}, NULL);
}

CuSealer cu_sealer_find(const CuContext *context, GError **error) {
    make_gpu_devices(context);
    const int refusal = try_namespace();
    if (refusal == 0)
        return CU_SEALER_NAMESPACE;
    g_autofree char *bubblewrap = cu_context_find_program(context, "bwrap");
    g_autofree char *complaint = NULL;
    const char *const trial[] = {bubblewrap, "--dev-bind", "/", "/", "/bin/sh", "-c", ":", NULL};
    if (bubblewrap && run_quietly(context, trial, &complaint))
        return CU_SEALER_BUBBLEWRAP;
    if (bubblewrap)
        cu_error_set(error, "this machine permits no mount namespace, to cuenv (%s) or to bubblewrap (%s)",
                     g_strerror(refusal), complaint ? g_strstrip(complaint) : "it does not start");
    else
        cu_error_set(error,
                     "this machine permits cuenv no mount namespace (%s), and bubblewrap, which some "
                     "distributions permit one, is not installed",
                     g_strerror(refusal));
    return CU_SEALER_NONE;
}

/* The kernel refuses to drop these from a mount that came from outside. statvfs gives them the same bits. */
static bool add_flags(const char *path, unsigned long flags) {
    struct statvfs status;
    if (statvfs(path, &status) != 0)
        return false;
    const unsigned long locked = status.f_flag & (MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC);
    return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | locked | flags, NULL) == 0;
}

static bool bind_path(const char *source, const char *path) {
    return mount(source, path, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static bool keep(int original, const char *path) {
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", original);
    const int made = cu_is_folder(source) ? g_mkdir_with_parents(path, 0755) : mknod(path, S_IFREG, 0);
    return made == 0 && bind_path(source, path);
}

static bool make_mount(const CuMount *wanted, int original) {
    switch (wanted->kind) {
    case CU_MOUNT_EMPTY:
        return mount("cuenv", wanted->path, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") == 0;
    case CU_MOUNT_KEEP:
        return keep(original, wanted->path);
    case CU_MOUNT_LINK:
        return symlink(wanted->source, wanted->path) == 0;
    case CU_MOUNT_READ_ONLY:
        return add_flags(wanted->path, MS_RDONLY);
    case CU_MOUNT_REPLACE:
        return bind_path(wanted->source, wanted->path);
    case CU_MOUNT_BLOCK:
        /* Nobody, root included, can open a device on a mount that forbids them. */
        return bind_path("/dev/null", wanted->path) && add_flags(wanted->path, MS_NODEV);
    }
    return false;
}

bool cu_sealer_enter(const GPtrArray *mounts, const char *cwd, GError **error) {
    if (!enter_namespace())
        return cu_fail_errno(error, "cannot make a mount namespace");
    /* What is to be kept is opened before anything covers it. Starting the command closes these. */
    g_autofree int *originals = g_new(int, mounts->len);
    for (guint i = 0; i < mounts->len; i++) {
        const CuMount *wanted = mounts->pdata[i];
        originals[i] = wanted->kind == CU_MOUNT_KEEP ? open(wanted->path, O_PATH | O_CLOEXEC) : -1;
    }
    for (guint i = 0; i < mounts->len; i++) {
        const CuMount *wanted = mounts->pdata[i];
        if (!make_mount(wanted, originals[i]))
            return cu_fail_errno(error, "cannot seal %s", wanted->path);
    }
    /* The old current folder would lead past the mounts. */
    return chdir(cwd) == 0 || cu_fail_errno(error, "cannot enter %s under the seal", cwd);
}

GStrv cu_sealer_bubblewrap(const CuContext *context, const GPtrArray *mounts, const char *const *command) {
    g_autofree char *program = cu_context_find_program(context, "bwrap");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "--die-with-parent", "--dev-bind", "/", "/", NULL);
    CU_EACH (const CuMount *, wanted, mounts) {
        switch (wanted->kind) {
        case CU_MOUNT_EMPTY:
            g_strv_builder_add(words, "--tmpfs");
            break;
        case CU_MOUNT_KEEP:
            g_strv_builder_add_many(words, "--dev-bind", wanted->path, NULL);
            break;
        case CU_MOUNT_LINK:
            g_strv_builder_add_many(words, "--symlink", wanted->source, NULL);
            break;
        case CU_MOUNT_READ_ONLY:
            g_strv_builder_add(words, "--remount-ro");
            break;
        case CU_MOUNT_REPLACE:
            g_strv_builder_add_many(words, "--bind", wanted->source, NULL);
            break;
        case CU_MOUNT_BLOCK:
            g_strv_builder_add_many(words, "--bind", "/dev/null", NULL);
            break;
        }
        g_strv_builder_add(words, wanted->path);
    }
    g_strv_builder_add_many(words, "--chdir", context->cwd, "--", NULL);
    g_strv_builder_addv(words, (const char **)command);
    return g_strv_builder_end(words);
}
