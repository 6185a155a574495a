#include "core/base/mounts.h"

#include "core/base/files.h"
#include "core/base/kernel.h"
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

/* Mounts belong to the process, not to a context. The lock covers all of these. */
static GRecMutex lock;
static GHashTable *remote_mounts; /* mount point to Mount */
static GHashTable *real_ignored;  /* an ignored path to its real path */
static GHashTable *plain_paths;   /* real paths that were lately seen not to be links */
static gint64 plain_since;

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
    plain_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
        dup2(ends[1], 0);
        cu_kernel_close_from(1);
        cu_kernel_ask_server(inside);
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

static bool is_recent(gint64 time) {
    return time && g_get_monotonic_time() - time < VERDICT_SECONDS * G_TIME_SPAN_SECOND;
}

static bool is_dead(Mount *mount, const char *point) {
    if (!is_recent(mount->checked_at)) {
        mount->is_dead = !mount_answers(point);
        mount->checked_at = g_get_monotonic_time();
    }
    return mount->is_dead;
}

/* The target of PATH, or NULL if it is no link. Searches pass through the same folders many times. */
static char *read_link(const char *path) {
    if (g_hash_table_contains(plain_paths, path))
        return NULL;
    char *target = g_file_read_link(path, NULL);
    if (!target)
        g_hash_table_add(plain_paths, g_strdup(path));
    return target;
}

/* Adds a name to a real PATH, in which the top folder is the empty string. */
static void step_into(GString *path, const char *name, size_t length) {
    if (length == 2 && name[0] == '.' && name[1] == '.')
        g_string_truncate(path, path->len ? (gsize)(strrchr(path->str, '/') - path->str) : 0);
    else if (length > 1 || (length == 1 && name[0] != '.'))
        g_string_append_len(g_string_append_c(path, '/'), name, (gssize)length);
}

/* Walks from REAL along REST one name at a time, so that each is judged before it is touched. False if that
   leads onto a dead mount or into one of IGNORED. LINKS counts those that it has followed. */
static bool walk(GString *real, const char *rest, const GPtrArray *ignored, int *links) {
    const Mount *parent = g_hash_table_lookup(remote_mounts, real->str);
    for (size_t length = 0; *rest; rest += length + (rest[length] == '/')) {
        const size_t folder_length = real->len;
        length = strcspn(rest, "/");
        step_into(real, rest, length);
        if (real->len == folder_length)
            continue;
        if (cu_strings_contain(ignored, real->str))
            return false;
        Mount *mount = g_hash_table_lookup(remote_mounts, real->str);
        if (!mount && parent && parent->is_automounter && real->len > folder_length)
            mount = add_mount(real->str);
        if (mount && is_dead(mount, real->str))
            return false;
        parent = mount;
        g_autofree char *target = read_link(real->str);
        if (!target || ++*links > MOST_LINKS)
            continue;
        g_string_truncate(real, *target == '/' ? 0 : folder_length);
        if (!walk(real, target, ignored, links))
            return false;
        parent = g_hash_table_lookup(remote_mounts, real->str);
    }
    return true;
}

/* The real path of PATH, or NULL if it may not be entered. */
static char *resolve(const char *path, const GPtrArray *ignored) {
    if (!is_recent(plain_since)) {
        g_hash_table_remove_all(plain_paths);
        plain_since = g_get_monotonic_time();
    }
    GString *real = g_string_sized_new(strlen(path));
    int links = 0;
    const bool is_refused = !walk(real, path, ignored, &links);
    return g_string_free(real, is_refused);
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
        g_autofree char *real = cu_path("/", folder, cu_path_name(at));
        g_autofree char *target =
            is_listed_as_link(parent, cu_path_name(at)) ? g_file_read_link(real, NULL) : NULL;
        if (!target)
            return g_steal_pointer(&real);
        g_free(at);
        at = g_canonicalize_filename(target, *folder ? folder : "/");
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
