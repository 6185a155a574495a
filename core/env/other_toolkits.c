#include "core/env/other_toolkits.h"

#include "core/base/files.h"
#include "core/base/mounts.h"
#include "core/facts/offers.h"
#include "core/facts/variables.h"

#include <string.h>

/* What the files of one folder show. */
typedef struct {
    bool has_release_part; /* a file that belongs to one release, as cuBLAS does and the driver does not */
    bool has_add_on;       /* a file that serves a whole major, as cuDNN does, and that the root lacks */
    bool has_same_runtime; /* the runtime under the same soname as the root's */
} Contents;

bool cu_list_has(const char *list, const char *entry) {
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    return g_strv_contains((const char *const *)entries, entry);
}

static bool is_stubs_folder(const char *folder) {
    return g_str_has_suffix(folder, "/stubs") || g_str_has_suffix(folder, "/stubs/");
}

/* A program's own copy of a CUDA library lies in no toolkit, and neither do wheels, which users put on
   LD_LIBRARY_PATH for their Python. shells/switch.sh has the same signs. */
static bool lies_in_toolkit(const char *folder) {
    if (strstr(folder, "-packages/nvidia/"))
        return false;
    return is_stubs_folder(folder) || cu_folder_has(folder, "../bin/nvcc") ||
           cu_folder_has(folder, "../include/cuda_runtime_api.h") ||
           cu_folder_has(folder, "../../../targets");
}

static bool stat_in(const char *folder, const char *name, struct stat *status) {
    g_autofree char *path = cu_path(folder, name);
    return stat(path, status) == 0;
}

typedef enum {
    ROOT_LACKS_IT,
    ROOT_HAS_ANOTHER,
    ROOT_HAS_THIS_FILE,
} InRoot;

static InRoot find_in_root(const char *root, const char *folder, const char *name) {
    static const char *const places[] = {"lib64", "lib64/stubs", "include"};
    InRoot found = ROOT_LACKS_IT;
    for (size_t i = 0; root && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *place = cu_path(root, places[i]);
        struct stat ours;
        struct stat theirs;
        if (!stat_in(place, name, &ours))
            continue;
        if (stat_in(folder, name, &theirs) && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
            return ROOT_HAS_THIS_FILE;
        found = ROOT_HAS_ANOTHER;
    }
    return found;
}

/* Adds the file NAME to CONTENTS. False if it is not CUDA's, or shows the folder to be the root's own. */
static bool note_file(Contents *contents, const char *root, const char *folder, const char *name) {
    static const char *const in_every_toolkit[] = {".*",      "stubs",  "cmake",   "pkgconfig",
                                                   "Openacc", "Openmp", "sobol_*", NULL};
    const CuOffer *offer = cu_offer_of_file(CU_OFFERED_LIBRARY, name);
    if (!offer)
        offer = cu_offer_of_file(CU_OFFERED_HEADER, name);
    if (!offer)
        return cu_text_matches(name, in_every_toolkit);
    const InRoot in_root = find_in_root(root, folder, name);
    if (offer->fit == CU_FIT_MAJOR) {
        contents->has_add_on |= in_root == ROOT_LACKS_IT;
        return true;
    }
    contents->has_release_part |= offer->fit == CU_FIT_RELEASE || is_stubs_folder(folder);
    contents->has_same_runtime |= in_root == ROOT_HAS_ANOTHER && g_str_has_prefix(name, "libcudart.so.");
    return in_root != ROOT_HAS_THIS_FILE;
}

static bool holds_only_another_toolkit(const char *folder, const char *root) {
    if (!lies_in_toolkit(folder))
        return false;
    Contents contents = {0};
    g_autoptr(GPtrArray) names = cu_folder_list(folder);
    CU_EACH (const char *, name, names)
        if (!note_file(&contents, root, folder, name))
            return false;
    /* People copy cuDNN into a toolkit. It suits any release of that major, and programs would miss it. */
    const bool has_usable_add_on = contents.has_add_on && contents.has_same_runtime;
    return contents.has_release_part && !has_usable_add_on;
}

static bool comes_off(const CuContext *context, const char *name, const char *entry, const char *root) {
    if (strstr(entry, CU_ROOTS_MARK))
        return !root || !cu_path_is_inside(entry, root);
    return cu_variable_is_cleaned(name) && g_path_is_absolute(entry) &&
           cu_path_may_enter(entry, context->settings->ignored_paths) &&
           holds_only_another_toolkit(entry, root);
}

char *cu_list_without_other_toolkits(const CuContext *context, const char *name, const char *list,
                                     const char *root) {
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **entry = entries; *entry; entry++)
        if (!comes_off(context, name, *entry, root))
            g_ptr_array_add(kept, *entry);
    /* An empty entry means the current folder, but a list of only that one would mean no folder. */
    if (kept->len == 1 && !*(const char *)kept->pdata[0])
        return g_strdup(".");
    return cu_strings_join(kept, ":");
}

GPtrArray *cu_list_taken_off(const char *own, const char *kept, const char *before) {
    GPtrArray *folders = cu_strings_new();
    g_auto(GStrv) entries = g_strsplit(own, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        const bool is_news = **entry && cu_list_has(before, *entry) && !cu_strings_contain(folders, *entry);
        if (is_news && !cu_list_has(kept, *entry))
            g_ptr_array_add(folders, g_strdup(*entry));
    }
    return folders;
}
