#include "core/resolve/resolver.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/toolkit/examine.h"

#include <string.h>

/* A folder that a tool searches. A search is a GArray of them, in the tool's order. */
typedef struct {
    char *path;
    CuSearchRule rule;
} Stop;

#define BY_NVCC ((CuSearchRule){CU_BY_NVCC, NULL})

struct CuResolver {
    CuInventory *inventory;
    const CuInvocation *command;
    CuResolved nvcc; /* empty unless the command is nvcc */
    char *root;      /* the standard root that this nvcc is in, or NULL */
    /* Searches, each made on first use. */
    GArray *headers;
    GArray *libraries;
};

typedef enum {
    FLAGS_INCLUDE,
    FLAGS_SYSTEM_INCLUDE,
    FLAGS_LIBRARY,
} FlagKind;

void cu_resolved_clear(CuResolved *resolved) {
    g_clear_pointer(&resolved->path, g_free);
}

/* Most files lie in a folder of a toolkit that is listed already, which their real path alone shows. */
static CuToolkit *find_listed_owner(const CuInventory *inventory, const char *real) {
    CU_EACH (CuToolkit *, toolkit, inventory->toolkits)
        for (CuFolderKind kind = CU_FOLDER_INCLUDE; kind <= CU_FOLDER_LIB; kind++)
            CU_EACH (const CuFolder *, folder, toolkit->folders[kind])
                if (!folder->shared && cu_path_is_inside(real, folder->path))
                    return toolkit;
    return NULL;
}

CuResolved cu_resolved_at(CuInventory *inventory, const char *path, CuSearchRule rule) {
    if (!path)
        return (CuResolved){0};
    CuResolved resolved = {.path = g_strdup(path), .rule = rule};
    if (!cu_path_may_search(inventory->context, path))
        return resolved;
    g_autofree char *real = cu_path_real(path);
    CuToolkit *listed = real ? find_listed_owner(inventory, real) : NULL;
    if (listed) {
        cu_toolkit_examine(inventory->context, listed);
        resolved.toolkit = listed;
        return resolved;
    }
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

CuResolver *cu_resolver_new(CuInventory *inventory, const CuInvocation *command) {
    CuResolver *resolver = g_new(CuResolver, 1);
    *resolver = (CuResolver){.inventory = inventory, .command = command};
    if (command->is_nvcc)
        resolver->nvcc = cu_resolve_program(inventory, command->program, command->folder);
    g_autofree char *root =
        resolver->nvcc.path ? g_canonicalize_filename("../..", resolver->nvcc.path) : NULL;
    if (root && cu_folder_has(root, CU_ROOT_SOURCE))
        resolver->root = g_steal_pointer(&root);
    return resolver;
}

void cu_resolver_free(CuResolver *resolver) {
    cu_resolved_clear(&resolver->nvcc);
    g_free(resolver->root);
    g_clear_pointer(&resolver->headers, g_array_unref);
    g_clear_pointer(&resolver->libraries, g_array_unref);
    g_free(resolver);
}

/* The folder of headers or libraries that the command's nvcc adds for its own toolkit, or NULL. */
static char *folder_of_nvcc(const CuResolver *resolver, CuFolderKind kind) {
    const CuToolkit *toolkit = resolver->nvcc.toolkit;
    if (resolver->root)
        return cu_path(resolver->root, kind == CU_FOLDER_LIB ? "lib64" : "include");
    /* Debian's nvcc adds none, since its files are in the default folders. */
    if (!toolkit || toolkit->origin == CU_ORIGIN_DEBIAN || !toolkit->folders[kind]->len)
        return NULL;
    const CuFolder *first = toolkit->folders[kind]->pdata[0];
    return g_strdup(first->path);
}

static bool has_stop_at(const GArray *search, const char *folder) {
    for (guint i = 0; i < search->len; i++)
        if (cu_is_same_file(g_array_index(search, Stop, i).path, folder))
            return true;
    return false;
}

static void drop_absent_stops(GArray *search, const CuContext *context) {
    for (guint i = search->len; i-- > 0;) {
        const char *folder = g_array_index(search, Stop, i).path;
        if (!cu_path_may_search(context, folder) || !cu_is_folder(folder))
            g_array_remove_index(search, i);
    }
}

/* The first of NAMES in the first stop that has any. */
static CuResolved find_file(CuInventory *inventory, const GArray *search, const char *const *names) {
    for (guint i = 0; i < search->len; i++) {
        const Stop *stop = &g_array_index(search, Stop, i);
        for (const char *const *name = names; *name; name++) {
            g_autofree char *path = cu_path(stop->path, *name);
            if (cu_is_file(path))
                return cu_resolved_at(inventory, path, stop->rule);
        }
    }
    return (CuResolved){0};
}

static GArray *system_header_search(const CuResolver *resolver, const char *own) {
    const CuContext *context = resolver->inventory->context;
    GArray *search = new_search();
    add_flags(search, context, resolver->command, FLAGS_SYSTEM_INCLUDE);
    if (own)
        add_stop(search, own, "cccl", BY_NVCC);
    add_variable(search, context, "CPLUS_INCLUDE_PATH", "");
    if (!resolver->command->is_nvcc)
        add_variable(search, context, "C_INCLUDE_PATH", "");
    if (resolver->root)
        add_stop(search, resolver->root, CU_ROOT_ABSENT_HEADERS, BY_NVCC);
    add_defaults(search, context, CU_DEFAULTS_HEADERS);
    drop_absent_stops(search, context);
    return search;
}

static GArray *header_search(const CuResolver *resolver) {
    const CuContext *context = resolver->inventory->context;
    g_autofree char *own = folder_of_nvcc(resolver, CU_FOLDER_INCLUDE);
    g_autoptr(GArray) system = system_header_search(resolver, own);
    GArray *search = new_search();
    add_flags(search, context, resolver->command, FLAGS_INCLUDE);
    if (own)
        add_stop(search, own, "", BY_NVCC);
    add_variable(search, context, "CPATH", "");
    drop_absent_stops(search, context);
    /* Compilers ignore an -I that names a system folder, and search that folder at its own, lower rank. */
    for (guint i = search->len; i-- > 0;)
        if (has_stop_at(system, g_array_index(search, Stop, i).path))
            g_array_remove_index(search, i);
    for (guint i = 0; i < system->len; i++)
        add_stop(search, g_array_index(system, Stop, i).path, "", g_array_index(system, Stop, i).rule);
    return search;
}

CuResolved cu_resolver_header(CuResolver *resolver, const char *name) {
    if (!resolver->headers)
        resolver->headers = header_search(resolver);
    return find_file(resolver->inventory, resolver->headers, (const char *const[]){name, NULL});
}

static GArray *library_search(const CuResolver *resolver) {
    const CuContext *context = resolver->inventory->context;
    const bool reads_variable = !resolver->command->is_bare_linker;
    g_autofree char *own = folder_of_nvcc(resolver, CU_FOLDER_LIB);
    GArray *search = new_search();
    add_flags(search, context, resolver->command, FLAGS_LIBRARY);
    if (own) {
        /* nvcc puts the stubs first, but they stand for the libraries beside them, which say more. */
        add_stop(search, own, "", BY_NVCC);
        add_stop(search, own, "stubs", BY_NVCC);
    }
    /* gcc tries each entry's sibling lib (lib64 without multiarch) before its own folders, and the entry
       itself only after them. */
    g_autofree char *multiarch = cu_context_system_path(context, "/usr/lib/" CU_TRIPLET);
    if (reads_variable)
        add_variable(search, context, "LIBRARY_PATH", cu_is_folder(multiarch) ? "../lib" : "../lib64");
    if (resolver->root)
        add_stop(search, resolver->root, CU_ROOT_ABSENT_LIBRARIES, BY_NVCC);
    add_defaults(search, context, CU_DEFAULTS_GCC_LIBRARIES);
    if (reads_variable)
        add_variable(search, context, "LIBRARY_PATH", "");
    add_defaults(search, context, CU_DEFAULTS_LD_LIBRARIES);
    drop_absent_stops(search, context);
    return search;
}

CuResolved cu_resolver_input(CuResolver *resolver, const char *input) {
    if (!g_str_has_prefix(input, "-l")) {
        g_autofree char *path = input[0] == '/' ? g_strdup(input) : cu_path(resolver->command->folder, input);
        return cu_resolved_at(resolver->inventory, path, (CuSearchRule){CU_BY_FULL_PATH, NULL});
    }
    if (!resolver->libraries)
        resolver->libraries = library_search(resolver);
    const char *name = input + strlen("-l");
    if (name[0] == ':')
        return find_file(resolver->inventory, resolver->libraries, (const char *const[]){name + 1, NULL});
    g_autofree char *shared = g_strconcat("lib", name, ".so", NULL);
    g_autofree char *archive = g_strconcat("lib", name, ".a", NULL);
    return find_file(resolver->inventory, resolver->libraries, (const char *const[]){shared, archive, NULL});
}

CuResolved cu_resolver_soname(const CuResolver *resolver, const char *soname) {
    const CuContext *context = resolver->inventory->context;
    /* A standard root's nvcc records its own libraries' folder, and GNU ld records LD_RUN_PATH. */
    g_autoptr(GPtrArray) run_path = cu_context_folders(context, "LD_RUN_PATH");
    const CuSearchRule by_run_path = {CU_BY_NEW_RUN_PATH, NULL};
    g_auto(CuHit) hit = {0};
    if (resolver->root && !cu_context_get(context, CU_NO_RUN_PATH_VARIABLE)) {
        /* That nvcc records the kind of run path that outranks LD_LIBRARY_PATH. */
        g_ptr_array_insert(run_path, 0, cu_path(resolver->root, "lib64"));
        hit = cu_search_loader_folders(run_path, soname, by_run_path);
    }
    if (!hit.path)
        hit = cu_search_library_path(context, soname);
    if (!hit.path)
        hit = cu_search_loader_folders(run_path, soname, by_run_path);
    if (!hit.path)
        hit = cu_search_loader_system(context, soname);
    return cu_resolved_at(resolver->inventory, hit.path, hit.found_by);
}

CuResolved cu_resolve_header(CuInventory *inventory, const CuInvocation *command, const char *name) {
    g_autoptr(CuResolver) resolver = cu_resolver_new(inventory, command);
    return cu_resolver_header(resolver, name);
}

CuResolved cu_resolve_input(CuInventory *inventory, const CuInvocation *command, const char *input) {
    g_autoptr(CuResolver) resolver = cu_resolver_new(inventory, command);
    return cu_resolver_input(resolver, input);
}

CuResolved cu_resolve_soname(CuInventory *inventory, const CuInvocation *command, const char *soname) {
    g_autoptr(CuResolver) resolver = cu_resolver_new(inventory, command);
    return cu_resolver_soname(resolver, soname);
}
