#include "gpu/programs/process.h"

#include "core/base/files.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DELETED " (deleted)"
#define DEVICE "/dev/nvidia"

/* In /proc/PID/stat the start time is the 20th field after the name, and the size of the memory follows it.
 */
enum { MOST_TEXT_BYTES = 4096, START_TIME_FIELD = 20, INODE_FIELD = 4 };

static char *folder_of(const CuContext *context, int pid) {
    return g_strdup_printf("%s/proc/%d", context->sysroot, pid);
}

/* These files give no size, and a command has NULs in it. Gives the length, which is 0 for a failure. */
static size_t read_start(const char *folder, const char *name, char text[MOST_TEXT_BYTES]) {
    g_autofree char *path = cu_path(folder, name);
    g_auto(CuFd) fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t count = fd < 0 ? 0 : read(fd, text, MOST_TEXT_BYTES - 1);
    const size_t length = (size_t)MAX(count, 0);
    text[length] = '\0';
    return length;
}

static const char *skip_fields(const char *text, int count) {
    for (; count > 0; count--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

char *cu_process_stamp(const CuContext *context, int pid) {
    g_autofree char *folder = folder_of(context, pid);
    char text[MOST_TEXT_BYTES];
    read_start(folder, "stat", text);
    const char *name_end = strrchr(text, ')');
    if (!name_end)
        return NULL;
    const char *start_time = skip_fields(name_end, START_TIME_FIELD);
    if (g_ascii_strtoull(skip_fields(start_time, 1), NULL, 10) == 0)
        return NULL;
    return g_strndup(start_time, (size_t)(skip_fields(start_time, 2) - start_time));
}

static bool has_other_mounts(const CuContext *context, const char *folder) {
    g_autofree char *own_link = cu_context_system_path(context, "/proc/self/ns/mnt");
    g_autofree char *link = cu_path(folder, "ns/mnt");
    g_autofree char *ours = g_file_read_link(own_link, NULL);
    g_autofree char *theirs = g_file_read_link(link, NULL);
    return g_strcmp0(ours, theirs) != 0;
}

/* A service often has mounts of its own, and still the same files. */
static bool is_foreign(const CuContext *context, const char *folder, const char *path, guint64 inode) {
    struct stat status;
    return has_other_mounts(context, folder) &&
           (!cu_path_may_search(context, path) || stat(path, &status) != 0 || status.st_ino != inode);
}

static bool has_library(const CuProcess *process, const char *path, bool deleted) {
    CU_EACH (const CuProgramLibrary *, library, process->libraries)
        if (g_str_equal(library->path, path) && library->deleted == deleted)
            return true;
    return false;
}

static void take_mapping(CuInventory *inventory, CuProcess *process, const char *folder, char *line) {
    char *path = strchr(line, '/');
    guint64 minor = 0;
    if (!path)
        return;
    path[strcspn(path, "\n")] = '\0';
    if (g_str_has_prefix(path, DEVICE) &&
        g_ascii_string_to_unsigned(path + strlen(DEVICE), 10, 0, CU_MOST_DEVICES - 1, &minor, NULL))
        process->devices |= (guint64)1 << minor;
    /* A library has several mappings, and only one that can be run. A linker that reads it has none such. */
    if (!g_str_has_prefix(skip_fields(line, 1), "r-x"))
        return;
    const bool deleted = g_str_has_suffix(path, DELETED);
    if (deleted)
        path[strlen(path) - strlen(DELETED)] = '\0';
    if (!cu_program_library_matches(path) || has_library(process, path, deleted))
        return;
    const guint64 inode = g_ascii_strtoull(skip_fields(line, INODE_FIELD), NULL, 10);
    const bool foreign = is_foreign(inventory->context, folder, path, inode);
    g_ptr_array_add(process->libraries,
                    cu_program_library_identify(inventory, folder, path, deleted, foreign));
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(const CuProgramLibrary *const *)left)->name,
                  (*(const CuProgramLibrary *const *)right)->name);
}

CuProcess *cu_process_read(CuInventory *inventory, int pid, char *stamp) {
    g_autofree char *folder = folder_of(inventory->context, pid);
    g_autofree char *path = cu_path(folder, "maps");
    CuProcess *process = g_new(CuProcess, 1);
    *process = (CuProcess){
        .pid = pid, .libraries = g_ptr_array_new_with_free_func((GDestroyNotify)cu_program_library_free)};
    process->stamp = stamp;
    FILE *maps = fopen(path, "re");
    if (!maps)
        return process;
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0; process->readable = true)
        take_mapping(inventory, process, folder, line);
    fclose(maps);
    g_ptr_array_sort(process->libraries, compare_names);
    return process;
}

bool cu_process_describe(const CuContext *context, CuProcess *process) {
    if (process->command)
        return true;
    g_autofree char *folder = folder_of(context, process->pid);
    char text[MOST_TEXT_BYTES];
    struct stat status;
    /* It is empty from the moment that the process begins to end. */
    const size_t length = read_start(folder, "cmdline", text);
    if (length == 0 || stat(folder, &status) != 0)
        return false;
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    const struct passwd *account = getpwuid(status.st_uid);
    process->user = account ? g_strdup(account->pw_name) : g_strdup_printf("%u", status.st_uid);
    process->command = g_strdup(g_strchomp(text));
    return true;
}

void cu_process_free(CuProcess *process) {
    g_free(process->user);
    g_free(process->command);
    g_free(process->stamp);
    g_ptr_array_unref(process->libraries);
    g_free(process);
}
