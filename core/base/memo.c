#include "core/base/memo.h"

#include "core/base/files.h"

#include <time.h>

/* Some file systems keep whole seconds: a file this young could change again and keep its stamp. */
enum { SETTLED_SECONDS = 2 };

bool cu_memo_is_settled(const struct stat *status) {
    return time(NULL) - status->st_ctime > SETTLED_SECONDS;
}

/* Each fact is the target of a link named after the file's stamp. That takes one system call to read and
   needs no lock, and machines that share the cache cannot answer for each other's files. */
char *cu_memo_get(const CuContext *context, const char *kind, const char *path, CuFactReader read) {
    struct stat status;
    g_autofree char *stamp = cu_file_stamp(path, &status);
    if (!stamp)
        return NULL;
    g_autofree char *folder = cu_path(context->cache_dir, "facts-1");
    g_autofree char *entry = g_strconcat(folder, "/", kind, "-", stamp, NULL);
    char *fact = g_file_read_link(entry, NULL);
    if (fact)
        return fact;
    fact = read(path);
    if (fact && cu_memo_is_settled(&status) && cu_folder_make(folder, NULL))
        cu_link_replace(fact, entry, NULL);
    return fact;
}
