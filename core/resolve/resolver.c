#include "core/resolve/resolver.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"

#include <string.h>

/* A folder that a tool searches. A search is a GArray of them, in the tool's order. */
typedef struct {
    char *path;
    CuSearchRule rule;
} Stop;

typedef enum {
    FLAGS_INCLUDE,
    FLAGS_SYSTEM_INCLUDE,
    FLAGS_LIBRARY,
} FlagKind;

void cu_resolved_clear(CuResolved *resolved) {
    g_clear_pointer(&resolved->path, g_free);
}

CuResolved cu_resolved_at(CuInventory *inventory, const char *path, CuSearchRule rule) {
    if (!path)
        return (CuResolved){0};
    CuResolved resolved = {.path = g_strdup(path), .rule = rule};
    if (!cu_path_may_search(inventory->context, path))
        return resolved;
    g_autofree char *real = cu_path_real(path);
    const char *placeholders = real ? g_strrstr(real, "/" CU_ROOT_PLACEHOLDERS "/") : NULL;
    g_autofree char *root = placeholders ? g_strndup(real, (size_t)(placeholders - real)) : NULL;
    resolved.is_placeholder = root && cu_folder_has(root, CU_ROOT_PLACEHOLDERS "/texts");
    resolved.toolkit = cu_inventory_owner(inventory, resolved.is_placeholder ? root : path);
    return resolved;
}

CuResolved cu_resolve_program(CuInventory *inventory, const char *name, const char *folder) {
    if (strchr(name, '/')) {
        g_autofree char *path = g_canonicalize_filename(name, folder);
        return cu_resolved_at(inventory, path, (CuSearchRule){CU_BY_FULL_PATH, NULL});
    }
    g_autofree char *path = cu_context_find_program(inventory->context, name);
    return cu_resolved_at(inventory, path, (CuSearchRule){CU_BY_PATH, name});
}

static void clear_stop(void *stop) {
    g_free(((Stop *)stop)->path);
}

static GArray *new_search(void) {
    GArray *search = g_array_new(FALSE, FALSE, sizeof(Stop));
    g_array_set_clear_func(search, clear_stop);
    return search;
}

static void add_stop(GArray *search, const char *folder, const char *below, CuSearchRule rule) {
    const Stop stop = {cu_path(folder, below), rule};
    g_array_append_val(search, stop);
}

static void add_variable(GArray *search, const CuContext *context, const char *variable, const char *below) {
    g_autoptr(GPtrArray) folders = cu_context_folders(context, variable);
    CU_EACH (const char *, folder, folders)
        add_stop(search, folder, below, (CuSearchRule){CU_BY_VARIABLE, variable});
}

static void add_defaults(GArray *search, const CuContext *context, CuDefaults which) {
    g_autoptr(GPtrArray) folders = cu_default_folders(context, which);
    CU_EACH (const char *, folder, folders)
        add_stop(search, folder, "", (CuSearchRule){CU_BY_DEFAULT, NULL});
}

static void add_flag_folders(GArray *search, const CuInvocation *command, FlagKind kind, CuSearchRule rule) {
    const GPtrArray *folders = kind == FLAGS_LIBRARY ? command->library_folders : command->include_folders;
    const guint first = kind == FLAGS_SYSTEM_INCLUDE ? command->plain_includes : 0;
    const guint end = kind == FLAGS_INCLUDE ? command->plain_includes : folders->len;
    for (guint i = first; i < end; i++)
        add_stop(search, folders->pdata[i], "", rule);
}

static void add_flag_variable(GArray *search, const CuContext *context, const CuInvocation *command,
                              const char *variable, FlagKind kind) {
    const char *flags = cu_context_get(context, variable);
    if (!command->is_nvcc || !flags)
        return;
    g_autoptr(CuInvocation) added = cu_invocation_new("nvcc", command->folder);
    cu_invocation_add_flags(added, flags);
    add_flag_folders(search, added, kind, (CuSearchRule){CU_BY_FLAG_VARIABLE, variable});
}

static void add_flags(GArray *search, const CuContext *context, const CuInvocation *command, FlagKind kind) {
    static const char *const spellings[] = {"-I", "-isystem", "-L"};
    add_flag_variable(search, context, command, "NVCC_PREPEND_FLAGS", kind);
    add_flag_folders(search, command, kind, (CuSearchRule){CU_BY_FLAG, spellings[kind]});
    add_flag_variable(search, context, command, "NVCC_APPEND_FLAGS", kind);
}

/* The standard root whose nvcc the command runs, or NULL. */
static char *standard_root_of(CuInventory *inventory, const CuInvocation *command) {
    if (!command->is_nvcc)
        return NULL;
    g_auto(CuResolved) nvcc = cu_resolve_program(inventory, command->program, command->folder);
    g_autofree char *root = nvcc.path ? g_canonicalize_filename("../..", nvcc.path) : NULL;
    return root && cu_folder_has(root, CU_ROOT_SOURCE) ? g_steal_pointer(&root) : NULL;
}

/* The folder of headers or libraries that the command's nvcc adds for its own toolkit, or NULL. */
static char *folder_of_nvcc(CuInventory *inventory, const CuInvocation *command, const char *root,
                            CuFolderKind kind) {
    if (root)
        return cu_path(root, kind == CU_FOLDER_LIB ? "lib64" : "include");
    if (!command->is_nvcc)
        return NULL;
    g_auto(CuResolved) nvcc = cu_resolve_program(inventory, command->program, command->folder);
    /* Debian's nvcc adds none, since its files are in the default folders. */
    if (!nvcc.toolkit || nvcc.toolkit->origin == CU_ORIGIN_DEBIAN || !nvcc.toolkit->folders[kind]->len)
        return NULL;
    const CuFolder *first = nvcc.toolkit->folders[kind]->pdata[0];
    return g_strdup(first->path);
}

static bool has_stop_at(const GArray *search, const char *folder) {
    g_autofree char *real = cu_path_real(folder);
    for (guint i = 0; real && i < search->len; i++) {
        g_autofree char *other = cu_path_real(g_array_index(search, Stop, i).path);
        if (g_strcmp0(real, other) == 0)
            return true;
    }
    return false;
}

/* The first of NAMES in the first stop that has any. A stop that is also in SKIPPED does not count. */
static CuResolved find_file(CuInventory *inventory, const GArray *search, const char *const *names,
                            const GArray *skipped) {
    for (guint i = 0; i < search->len; i++) {
        const Stop *stop = &g_array_index(search, Stop, i);
        if (!cu_path_may_search(inventory->context, stop->path))
            continue;
        for (const char *const *name = names; *name; name++) {
            g_autofree char *path = cu_path(stop->path, *name);
            if (cu_is_file(path) && !(skipped && has_stop_at(skipped, stop->path)))
                return cu_resolved_at(inventory, path, stop->rule);
        }
    }
    return (CuResolved){0};
}

CuResolved cu_resolve_header(CuInventory *inventory, const CuInvocation *command, const char *name) {
    const CuContext *context = inventory->context;
    const CuSearchRule by_nvcc = {CU_BY_NVCC, NULL};
    const char *const names[] = {name, NULL};
    g_autofree char *root = standard_root_of(inventory, command);
    g_autofree char *own = folder_of_nvcc(inventory, command, root, CU_FOLDER_INCLUDE);

    g_autoptr(GArray) plain = new_search();
    add_flags(plain, context, command, FLAGS_INCLUDE);
    if (own)
        add_stop(plain, own, "", by_nvcc);
    add_variable(plain, context, "CPATH", "");

    g_autoptr(GArray) system = new_search();
    add_flags(system, context, command, FLAGS_SYSTEM_INCLUDE);
    if (own)
        add_stop(system, own, "cccl", by_nvcc);
    add_variable(system, context, "CPLUS_INCLUDE_PATH", "");
    if (!command->is_nvcc)
        add_variable(system, context, "C_INCLUDE_PATH", "");
    if (root)
        add_stop(system, root, CU_ROOT_ABSENT_HEADERS, by_nvcc);
    add_defaults(system, context, CU_DEFAULTS_HEADERS);

    /* Compilers ignore an -I that names a system folder, and search that folder at its own, lower rank. */
    const CuResolved found = find_file(inventory, plain, names, system);
    return found.path ? found : find_file(inventory, system, names, NULL);
}

static GArray *linker_search(CuInventory *inventory, const CuInvocation *command) {
    const CuContext *context = inventory->context;
    GArray *search = new_search();
    g_autofree char *root = standard_root_of(inventory, command);
    g_autofree char *own = folder_of_nvcc(inventory, command, root, CU_FOLDER_LIB);
    add_flags(search, context, command, FLAGS_LIBRARY);
    if (own) {
        /* nvcc puts the stubs first, but they stand for the libraries beside them, which say more. */
        add_stop(search, own, "", (CuSearchRule){CU_BY_NVCC, NULL});
        add_stop(search, own, "stubs", (CuSearchRule){CU_BY_NVCC, NULL});
    }
    /* gcc tries each entry's sibling lib (lib64 without multiarch) before its own folders, and the entry
       itself only after them. */
    g_autofree char *multiarch = cu_context_system_path(context, "/usr/lib/" CU_TRIPLET);
    if (!command->is_bare_linker)
        add_variable(search, context, "LIBRARY_PATH", cu_is_folder(multiarch) ? "../lib" : "../lib64");
    if (root)
        add_stop(search, root, CU_ROOT_ABSENT_LIBRARIES, (CuSearchRule){CU_BY_NVCC, NULL});
    add_defaults(search, context, CU_DEFAULTS_GCC_LIBRARIES);
    if (!command->is_bare_linker)
        add_variable(search, context, "LIBRARY_PATH", "");
    add_defaults(search, context, CU_DEFAULTS_LD_LIBRARIES);
    return search;
}

CuResolved cu_resolve_input(CuInventory *inventory, const CuInvocation *command, const char *input) {
    if (!g_str_has_prefix(input, "-l")) {
        g_autofree char *path = input[0] == '/' ? g_strdup(input) : cu_path(command->folder, input);
        return cu_resolved_at(inventory, path, (CuSearchRule){CU_BY_FULL_PATH, NULL});
    }
    const char *name = input + strlen("-l");
    g_autoptr(GArray) search = linker_search(inventory, command);
    if (name[0] == ':')
        return find_file(inventory, search, (const char *const[]){name + 1, NULL}, NULL);
    g_autofree char *shared = g_strconcat("lib", name, ".so", NULL);
    g_autofree char *archive = g_strconcat("lib", name, ".a", NULL);
    return find_file(inventory, search, (const char *const[]){shared, archive, NULL}, NULL);
}

/* A standard root's nvcc records its own libraries' folder, and GNU ld records LD_RUN_PATH. */
static GPtrArray *new_run_path(CuInventory *inventory, const CuInvocation *command) {
    GPtrArray *folders = cu_context_folders(inventory->context, "LD_RUN_PATH");
    g_autofree char *root = standard_root_of(inventory, command);
    if (root && !cu_context_get(inventory->context, CU_NO_RUN_PATH_VARIABLE))
        g_ptr_array_insert(folders, 0, cu_path(root, "lib64"));
    return folders;
}

CuResolved cu_resolve_soname(CuInventory *inventory, const CuInvocation *command, const char *soname) {
    g_autoptr(GPtrArray) run_path = new_run_path(inventory, command);
    g_auto(CuHit) hit = cu_search_library_path(inventory->context, soname);
    if (!hit.path)
        hit = cu_search_loader_folders(run_path, soname, (CuSearchRule){CU_BY_NEW_RUN_PATH, NULL});
    if (!hit.path)
        hit = cu_search_loader_system(inventory->context, soname);
    return cu_resolved_at(inventory, hit.path, hit.found_by);
}
