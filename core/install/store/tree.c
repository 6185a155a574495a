#include "core/install/store/tree.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path;
    CuFd fd;
    GHashTable *folders; /* those made here, which are therefore no links */
} Tree;

/* Sets errno to EEXIST if something else is in a folder's place. */
static bool make_parents(const Tree *tree, const char *path) {
    const char *slash = strrchr(path, '/');
    g_autofree char *parent = slash ? g_strndup(path, (size_t)(slash - path)) : NULL;
    if (!parent || g_hash_table_contains(tree->folders, parent))
        return true;
    return make_parents(tree, parent) && mkdirat(tree->fd, parent, 0777) == 0 &&
           g_hash_table_add(tree->folders, g_steal_pointer(&parent));
}

static bool place(const Tree *tree, const CuEntry *entry) {
    return make_parents(tree, entry->path) &&
           (entry->target ? symlinkat(entry->target, tree->fd, entry->path)
                          : linkat(AT_FDCWD, entry->location, tree->fd, entry->path, 0)) == 0;
}

static bool place_all(const Tree *tree, CuContents *contents, bool links, GError **error) {
    for (guint i = 0; i < contents->entries->len; i++) {
        const CuEntry *entry = contents->entries->pdata[i];
        if ((entry->target != NULL) != links || place(tree, entry))
            continue;
        if (errno != EEXIST)
            return cu_fail_errno(error, "cannot write %s/%s", tree->path, entry->path);
        g_ptr_array_remove_index(contents->entries, i--);
    }
    return true;
}

bool cu_tree_build(const char *path, const GPtrArray *lists, CuContents *foreign, GError **error) {
    if (!cu_folder_remove(path, error) || !cu_folder_make(path, error))
        return false;
    g_auto(CuFd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Tree tree = {path, fd, folders};
    for (int links = 0; lists && links <= 1; links++)
        CU_EACH (CuContents *, contents, lists)
            if (!place_all(&tree, contents, links, error))
                return false;
    return !foreign || place_all(&tree, foreign, false, error);
}
