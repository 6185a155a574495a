#include "core/base/safe_search.h"

#include "core/base/files.h"
#include "core/base/mounts.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <string.h>

bool cu_path_may_search(const CuContext *context, const char *path) {
    g_autofree char *absolute = *path == '/' ? NULL : cu_path(context->cwd, path);
    return cu_path_may_enter(absolute ? absolute : path, context->settings->ignored_paths);
}

/* glob's callbacks take no argument of the caller's. */
static _Thread_local const CuContext *glob_context;
static _Thread_local const char *glob_folder;

static char *globbed_path(const char *relative) {
    g_autofree char *path = cu_path(glob_folder, relative);
    if (cu_path_may_search(glob_context, path))
        return g_steal_pointer(&path);
    errno = ENOENT;
    return NULL;
}

static void *open_globbed(const char *relative) {
    g_autofree char *path = globbed_path(relative);
    return path ? opendir(path) : NULL;
}

static int stat_globbed(const char *relative, struct stat *status) {
    g_autofree char *path = globbed_path(relative);
    return path ? stat(path, status) : -1;
}

static int lstat_globbed(const char *relative, struct stat *status) {
    g_autofree char *path = globbed_path(relative);
    return path ? lstat(path, status) : -1;
}

static struct dirent *read_globbed(void *list) {
    return readdir(list);
}

static void close_globbed(void *list) {
    closedir(list);
}

GPtrArray *cu_folder_search(const CuContext *context, const char *folder, const char *pattern) {
    if (!cu_mounts_have_remote() && context->settings->ignored_paths->len == 0)
        return cu_folder_glob(folder, pattern);
    GPtrArray *paths = cu_strings_new();
    glob_t found = {.gl_opendir = open_globbed,
                    .gl_readdir = read_globbed,
                    .gl_closedir = close_globbed,
                    .gl_stat = stat_globbed,
                    .gl_lstat = lstat_globbed};
    glob_context = context;
    glob_folder = folder;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT | GLOB_ALTDIRFUNC, NULL, &found) != 0)
        return paths;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = globbed_path(found.gl_pathv[i]);
        if (path)
            g_ptr_array_add(paths, path);
    }
    globfree(&found);
    cu_strings_sort(paths);
    return paths;
}

char *cu_folder_search_upwards(const CuContext *context, const char *name) {
    g_autofree char *folder = g_strconcat(context->cwd, "/", NULL);
    for (char *slash = NULL; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_autofree char *path = cu_path("/", folder, name);
        if (cu_path_may_search(context, path) && cu_is_folder(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}
