#include "core/base/mounts.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 700, VERDICT_SECONDS = 10, MOST_LINKS = 40 };

typedef struct {
    bool is_automounter; /* each name in it becomes a mount when it is entered */
    bool is_dead;
    gint64 checked_at; /* 0 for never */
} Mount;

/* Mounts belong to the process, not to a context. The lock covers both tables. */
static GRecMutex lock;
static GHashTable *remote_mounts; /* mount point to Mount */
static GHashTable *real_ignored;  /* an ignored path to its real path */

static bool is_remote(const struct mntent *entry) {
    static const char *const types[] = {"nfs",   "nfs4",  "cifs",   "smb3",   "fuse", "fuse.*",   "9p",
                                        "ceph",  "afs",   "lustre", "beegfs", "gpfs", "virtiofs", "wekafs",
                                        "panfs", "pvfs2", "vboxsf", "autofs", NULL};
    return cu_text_matches(entry->mnt_type, types) && !cu_path_is_inside(entry->mnt_dir, "/proc") &&
           !cu_path_is_inside(entry->mnt_dir, "/sys");
}

static Mount *add_mount(const char *point) {
    Mount *mount = g_new0(Mount, 1);
    g_hash_table_insert(remote_mounts, g_strdup(point), mount);
    return mount;
}

static void load_mounts(void) {
    if (remote_mounts)
        return;
    remote_mounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    real_ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FILE *table = setmntent("/proc/self/mounts", "r");
    if (!table)
        return;
    for (const struct mntent *entry = NULL; (entry = getmntent(table));)
        if (is_remote(entry))
            add_mount(entry->mnt_dir)->is_automounter = g_str_equal(entry->mnt_type, "autofs");
    endmntent(table);
}

/* A child asks, because a thread that is stuck would keep cuenv from exiting. The child keeps no descriptor
   but its pipe, so that nobody waits for its output, and is cloned without SIGCHLD, so that the command
   which `exec` starts does not find it among its own children. */
static bool mount_answers(const char *point) {
    g_autofree char *inside = g_strconcat(point, "/.", NULL);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;
    const pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        struct statx status;
        dup2(ends[1], 0);
        closefrom(1);
        statx(AT_FDCWD, inside, AT_STATX_FORCE_SYNC, STATX_MTIME, &status);
        syscall(SYS_exit, 0);
    }
    close(ends[1]);
    struct pollfd ending = {.fd = ends[0]};
    const bool answered = TEMP_FAILURE_RETRY(poll(&ending, 1, PATIENCE_MS)) != 0;
    close(ends[0]);
    if (child > 0 && answered)
        waitpid(child, NULL, __WALL);
    else if (child > 0)
        kill(child, SIGKILL);
    return answered;
}

/* FOLDER is real, and holds PATH. */
static bool is_dead_mount(const char *folder, const char *path) {
    const Mount *parent = g_hash_table_lookup(remote_mounts, folder);
    Mount *mount = g_hash_table_lookup(remote_mounts, path);
    if (!mount && parent && parent->is_automounter)
        mount = add_mount(path);
    if (!mount)
        return false;
    if (!mount->checked_at ||
        g_get_monotonic_time() - mount->checked_at > VERDICT_SECONDS * G_TIME_SPAN_SECOND) {
        mount->is_dead = !mount_answers(path);
        mount->checked_at = g_get_monotonic_time();
    }
    return mount->is_dead;
}

/* Resolves PATH one name at a time, so that each is judged before it is touched. NULL if it leads onto a dead
   mount, or into one of IGNORED, which may be NULL. */
static char *resolve(const char *path, const GPtrArray *ignored) {
    g_autofree char *real = g_strdup("/");
    g_autoptr(GString) rest = g_string_new(path);
    for (int links = 0; rest->len && links < MOST_LINKS;) {
        g_autofree char *name = g_strndup(rest->str, strcspn(rest->str, "/"));
        g_autofree char *next = g_canonicalize_filename(name, real);
        g_string_erase(rest, 0, (gssize)MIN(strlen(name) + 1, rest->len));
        if ((ignored && cu_strings_contain(ignored, next)) || is_dead_mount(real, next))
            return NULL;
        g_autofree char *target = *name ? g_file_read_link(next, NULL) : NULL;
        if (target) {
            links++;
            g_string_prepend(g_string_prepend_c(rest, '/'), target);
        }
        if (target && *target != '/')
            continue;
        g_free(real);
        real = target ? g_strdup("/") : g_steal_pointer(&next);
    }
    return g_steal_pointer(&real);
}

/* From the folder's own list of names, which does not touch NAME. */
static bool is_listed_as_link(const char *folder, const char *name) {
    DIR *list = opendir(folder);
    bool is_link = false;
    for (const struct dirent *entry = NULL; list && !is_link && (entry = readdir(list));)
        is_link = entry->d_type == DT_LNK && g_str_equal(entry->d_name, name);
    if (list)
        closedir(list);
    return is_link;
}

/* The real path of an ignored one, found without touching what it names. */
static char *resolve_ignored(const char *path, const GPtrArray *all_ignored) {
    g_autofree char *at = g_strdup(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *parent = g_path_get_dirname(at);
        g_autofree char *folder = resolve(parent, all_ignored);
        if (!folder)
            break;
        g_autofree char *real = cu_path(folder, cu_path_name(at));
        g_autofree char *target =
            is_listed_as_link(folder, cu_path_name(at)) ? g_file_read_link(real, NULL) : NULL;
        if (!target)
            return g_steal_pointer(&real);
        g_free(at);
        at = g_canonicalize_filename(target, folder);
    }
    return g_steal_pointer(&at);
}

bool cu_path_may_enter(const char *path, const GPtrArray *ignored_paths) {
    g_autoptr(GRecMutexLocker) held G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    if (!cu_mounts_have_remote() && ignored_paths->len == 0)
        return true;
    g_autoptr(GPtrArray) ignored = g_ptr_array_new();
    CU_EACH (char *, given, ignored_paths) {
        if (cu_path_is_inside(path, given))
            return false;
        if (!g_hash_table_contains(real_ignored, given))
            g_hash_table_insert(real_ignored, g_strdup(given), resolve_ignored(given, ignored_paths));
        g_ptr_array_add(ignored, g_hash_table_lookup(real_ignored, given));
    }
    g_autofree char *real = resolve(path, ignored);
    return real != NULL;
}

bool cu_path_answers(const char *path) {
    return cu_path_may_enter(path, &(GPtrArray){0});
}

char *cu_path_list_answering(const char *list) {
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    g_autoptr(GPtrArray) answering = g_ptr_array_new();
    for (char **entry = entries; *entry; entry++)
        if (**entry != '/' || cu_path_answers(*entry))
            g_ptr_array_add(answering, *entry);
    /* An empty list would mean the current folder. */
    return answering->len ? cu_strings_join(answering, ":") : g_strdup("/nonexistent");
}

bool cu_mounts_have_remote(void) {
    g_autoptr(GRecMutexLocker) held G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    load_mounts();
    return g_hash_table_size(remote_mounts) > 0;
}

GPtrArray *cu_mounts_unreachable(void) {
    g_autoptr(GRecMutexLocker) held G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    load_mounts();
    GPtrArray *points = cu_strings_new();
    GHashTableIter each;
    void *point = NULL;
    void *mount = NULL;
    g_hash_table_iter_init(&each, remote_mounts);
    while (g_hash_table_iter_next(&each, &point, &mount))
        if (((const Mount *)mount)->is_dead)
            g_ptr_array_add(points, g_strdup(point));
    cu_strings_sort(points);
    return points;
}
