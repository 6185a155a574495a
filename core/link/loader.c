#include "core/link/loader.h"

#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/link/search.h"
#include "core/link/symbols.h"

#include <string.h>

enum { MOST_LIBRARIES = 900, PRELOAD_FILE_BYTES = 64 * 1024 };

typedef struct {
    const CuContext *context;
    GPtrArray *trace;
    GPtrArray *library_path;
    const CuPreloader *preloader; /* may be NULL */
} Loader;

static void clear_loaded(void *data) {
    CuLoaded *loaded = data;
    g_free(loaded->name);
    g_free(loaded->path);
    g_free(loaded->problem);
    g_clear_pointer(&loaded->binary, cu_binary_free);
}

/* Forked traces share their first entries. */
static void release_loaded(void *loaded) {
    g_rc_box_release_full(loaded, clear_loaded);
}

/* The kernel hands the loader a program's real path. A library's origin is where it was found. */
static char *expand(const CuContext *context, const CuLoaded *owner, const char *entry) {
    GString *text = g_string_new(entry);
    if (strchr(entry, '$')) {
        const bool is_program = owner->binary && owner->binary->kind == CU_BINARY_PROGRAM;
        g_autofree char *real = is_program ? cu_path_real(owner->path) : NULL;
        g_autofree char *origin = g_path_get_dirname(real ? real : owner->path);
        g_autofree char *multiarch = cu_context_system_path(context, "/usr/lib/" CU_TRIPLET);
        const char *lib = cu_is_folder(multiarch) ? "lib/" CU_TRIPLET : "lib64";
        const char *const tokens[][2] = {{"${LIB}", lib},          {"$LIB", lib},
                                         {"${PLATFORM}", CU_ARCH}, {"$PLATFORM", CU_ARCH},
                                         {"${ORIGIN}", "$ORIGIN"}, {"$ORIGIN", origin}};
        for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
            g_string_replace(text, tokens[i][0], tokens[i][1], 0);
    }
    if (text->str[0] != '/')
        g_string_prepend(g_string_prepend_c(text, '/'), context->cwd);
    return g_string_free(text, FALSE);
}

static GPtrArray *split_folders(const CuContext *context, const CuLoaded *owner, const char *list,
                                const char *separators) {
    GPtrArray *folders = cu_strings_new();
    g_auto(GStrv) entries = g_strsplit_set(list ? list : "", separators, -1);
    for (char **entry = entries; *entry; entry++)
        g_ptr_array_add(folders, expand(context, owner, *entry));
    return folders;
}

GPtrArray *cu_loaded_run_path(const CuContext *context, const CuLoaded *loaded) {
    const CuBinary *binary = loaded->binary;
    return split_folders(context, loaded, binary->runpath ? binary->runpath : binary->rpath, ":");
}

/* Whether the search ends here. A file for another processor is passed over, but a damaged one is fatal. */
static bool try_file(CuLoaded *loaded, const char *path, CuSearchRule rule) {
    if (!path || !cu_is_file(path))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(CuBinary) binary = cu_binary_open(path, &error);
    if (binary && !binary->native)
        return false;
    loaded->path = g_strdup(path);
    loaded->found_by = rule;
    if (binary && cu_binary_is_loadable(binary))
        loaded->binary = g_steal_pointer(&binary);
    else if (error)
        loaded->problem = g_strdup(error->message);
    else
        loaded->problem = g_strdup_printf("%s is not a shared library", path);
    return true;
}

static bool try_folders(CuLoaded *loaded, const GPtrArray *folders, CuSearchRule rule) {
    g_autoptr(GPtrArray) candidates = cu_loader_candidates(folders, loaded->name);
    CU_EACH (const char *, path, candidates)
        if (try_file(loaded, path, rule))
            return true;
    return false;
}

static bool try_run_path(const Loader *loader, CuLoaded *loaded, const CuLoaded *owner) {
    g_autoptr(GPtrArray) folders = cu_loaded_run_path(loader->context, owner);
    const CuFoundBy kind = owner->binary->runpath ? CU_BY_RUNPATH : CU_BY_RPATH;
    return try_folders(loaded, folders, (CuSearchRule){kind, NULL});
}

static bool try_preloader(const Loader *loader, CuLoaded *loaded, CuHit (*find)(const char *, void *)) {
    g_auto(CuHit) hit = find(loaded->name, loader->preloader->data);
    return try_file(loaded, hit.path, hit.found_by);
}

/* An RPATH also serves the libraries below its owner, and a RUNPATH only its owner, whose RPATH it voids. */
static void search(const Loader *loader, CuLoaded *loaded) {
    const CuBinary *asker = loaded->requester->binary;
    if (strchr(loaded->name, '/')) {
        g_autofree char *path = expand(loader->context, loaded->requester, loaded->name);
        try_file(loaded, path, (CuSearchRule){CU_BY_FULL_PATH, NULL});
        return;
    }
    if (loader->preloader && try_preloader(loader, loaded, loader->preloader->before_loader))
        return;
    const bool has_runpath = asker && asker->runpath;
    for (const CuLoaded *owner = loaded->requester; owner && !has_runpath; owner = owner->requester)
        if (owner->binary && !owner->binary->runpath && try_run_path(loader, loaded, owner))
            return;
    if (try_folders(loaded, loader->library_path, (CuSearchRule){CU_BY_VARIABLE, "LD_LIBRARY_PATH"}))
        return;
    if (has_runpath && try_run_path(loader, loaded, loaded->requester))
        return;
    if (asker && asker->skips_system_folders)
        return;
    g_auto(CuHit) hit = cu_search_loader_system(loader->context, loaded->name);
    if (!try_file(loaded, hit.path, hit.found_by) && loader->preloader)
        try_preloader(loader, loaded, loader->preloader->after_loader);
}

const CuLoaded *cu_loader_find(const GPtrArray *trace, const char *soname) {
    CU_EACH (const CuLoaded *, loaded, trace)
        if (g_str_equal(loaded->name, soname) ||
            (loaded->binary && g_strcmp0(loaded->binary->soname, soname) == 0))
            return loaded;
    return NULL;
}

static CuLoaded *request(const Loader *loader, const CuLoaded *requester, const char *name) {
    if (cu_loader_find(loader->trace, name))
        return NULL;
    CuLoaded *loaded = g_rc_box_new0(CuLoaded);
    loaded->name = g_strdup(name);
    loaded->requester = requester;
    search(loader, loaded);
    g_ptr_array_add(loader->trace, loaded);
    return loaded;
}

/* One that cannot be loaded draws only a warning from the loader. */
static void preload(const Loader *loader, const char *list, const char *source) {
    g_auto(GStrv) names = g_strsplit_set(list ? list : "", " :\t\n", -1);
    for (char **name = names; *name; name++) {
        CuLoaded *loaded = **name ? request(loader, loader->trace->pdata[0], *name) : NULL;
        if (loaded && loaded->binary)
            loaded->found_by = (CuSearchRule){CU_BY_PRELOAD, source};
        else if (loaded)
            g_ptr_array_remove(loader->trace, loaded);
    }
}

/* Loads what the entries from FIRST on need. False if that passes the limit. */
static bool load_needed(const Loader *loader, guint first) {
    for (guint i = first; i < loader->trace->len; i++) {
        const CuLoaded *loaded = loader->trace->pdata[i];
        for (guint j = 0; loaded->binary && j < loaded->binary->needed->len; j++)
            if (request(loader, loaded, loaded->binary->needed->pdata[j]) &&
                loader->trace->len > MOST_LIBRARIES)
                return false;
    }
    return true;
}

static GPtrArray *library_path_of(const CuContext *context, const GPtrArray *trace) {
    return split_folders(context, trace->pdata[0], cu_context_get(context, "LD_LIBRARY_PATH"), ":;");
}

static bool load_at_start(const CuContext *context, GPtrArray *trace) {
    g_autoptr(GPtrArray) library_path = library_path_of(context, trace);
    const Loader loader = {context, trace, library_path, NULL};
    g_autofree char *file = cu_context_system_path(context, "/etc/ld.so.preload");
    g_autofree char *listed = cu_file_read_head(file, PRELOAD_FILE_BYTES);
    preload(&loader, cu_context_get(context, "LD_PRELOAD"), "LD_PRELOAD");
    preload(&loader, listed, "ld.so.preload");
    return load_needed(&loader, 0);
}

/* Takes BINARY, which may be NULL. */
static GPtrArray *new_trace(const char *path, CuBinary *binary) {
    GPtrArray *trace = g_ptr_array_new_with_free_func(release_loaded);
    CuLoaded *file = g_rc_box_new(CuLoaded);
    *file = (CuLoaded){.name = g_strdup(path), .path = g_strdup(path), .binary = binary};
    g_ptr_array_add(trace, file);
    return trace;
}

GPtrArray *cu_loader_trace(const CuContext *context, const char *path, GError **error) {
    CuBinary *binary = cu_binary_open(path, error);
    if (!binary)
        return NULL;
    g_autoptr(GPtrArray) trace = new_trace(path, binary);
    if (!binary->native || !binary->needed->len || load_at_start(context, trace))
        return g_steal_pointer(&trace);
    cu_error_set(error, "%s needs more than %d libraries, which is cuenv's limit", path, MOST_LIBRARIES);
    return NULL;
}

GPtrArray *cu_loader_start(const CuContext *context, const char *path) {
    GPtrArray *trace = new_trace(path, cu_binary_open(path, NULL));
    load_at_start(context, trace);
    return trace;
}

GPtrArray *cu_loader_fork(const GPtrArray *trace) {
    GPtrArray *fork = g_ptr_array_new_full(trace->len, release_loaded);
    CU_EACH (CuLoaded *, loaded, trace)
        g_ptr_array_add(fork, g_rc_box_acquire(loaded));
    return fork;
}

const CuLoaded *cu_loader_open(const CuContext *context, GPtrArray *trace, const CuLoaded *caller,
                               const char *name, const CuPreloader *preloader) {
    g_autoptr(GPtrArray) library_path = library_path_of(context, trace);
    const Loader loader = {context, trace, library_path, preloader};
    const guint first = trace->len;
    const CuLoaded *loaded = request(&loader, caller, name);
    load_needed(&loader, first);
    return loaded ? loaded : cu_loader_find(trace, name);
}

const CuLoaded *cu_loader_resolve(const GPtrArray *trace, const char *name, const char *version) {
    CU_EACH (const CuLoaded *, loaded, trace)
        if (loaded->binary && cu_binary_defines(loaded->binary, name, version))
            return loaded;
    return NULL;
}
