#include "core/link/search.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/link/ldcache.h"

void cu_hit_clear(CuHit *hit) {
    g_clear_pointer(&hit->path, g_free);
}

CuHit cu_search_folders(const GPtrArray *folders, const char *name, const char *rule) {
    CU_EACH (const char *, folder, folders) {
        g_autofree char *path = cu_path(folder, name);
        if (cu_is_file(path))
            return (CuHit){g_steal_pointer(&path), rule};
    }
    return (CuHit){0};
}

CuHit cu_search_variable(const CuContext *context, const char *variable, const char *name) {
    g_autoptr(GPtrArray) folders = cu_context_folders(context, variable);
    return cu_search_folders(folders, name, variable);
}

static CuHit search_system(const CuContext *context, const char *const *usual, const char *name) {
    g_autoptr(GPtrArray) folders = cu_strings_new();
    for (; *usual; usual++)
        g_ptr_array_add(folders, cu_context_system_path(context, *usual));
    return cu_search_folders(folders, name, "default folder");
}

CuHit cu_search_header(const CuContext *context, const char *name) {
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};
    static const char *const usual[] = {"/usr/local/include", "/usr/include/" CU_TRIPLET, "/usr/include",
                                        NULL};
    CuHit hit = {0};
    for (size_t i = 0; !hit.path && i < G_N_ELEMENTS(variables); i++)
        hit = cu_search_variable(context, variables[i], name);
    return hit.path ? hit : search_system(context, usual, name);
}

CuHit cu_search_linker(const CuContext *context, const char *name) {
    static const char *const of_gcc[] = {"/usr/lib/" CU_TRIPLET, "/usr/lib64", "/usr/lib", NULL};
    static const char *const of_ld[] = {"/usr/local/lib/" CU_TRIPLET, "/usr/local/lib64", "/usr/local/lib",
                                        NULL};
    /* gcc tries each entry's sibling lib (lib64 without multiarch) before its own folders, and the entry
       itself only after them. */
    g_autofree char *multiarch = cu_context_system_path(context, of_gcc[0]);
    g_autofree char *sibling = cu_path("..", cu_is_folder(multiarch) ? "lib" : "lib64", name);
    CuHit hit = cu_search_variable(context, "LIBRARY_PATH", sibling);
    if (!hit.path)
        hit = search_system(context, of_gcc, name);
    if (!hit.path)
        hit = cu_search_variable(context, "LIBRARY_PATH", name);
    return hit.path ? hit : search_system(context, of_ld, name);
}

CuHit cu_search_loader_system(const CuContext *context, const char *soname) {
    static const char *const usual[] = {
        "/lib/" CU_TRIPLET, "/usr/lib/" CU_TRIPLET, "/lib64", "/usr/lib64", "/lib", "/usr/lib", NULL};
    g_autoptr(GPtrArray) cached = cu_ldcache_lookup(context, soname);
    if (cached->len && cu_is_file(cached->pdata[0]))
        return (CuHit){g_strdup(cached->pdata[0]), "ld.so.cache"};
    return search_system(context, usual, soname);
}

CuHit cu_search_loader(const CuContext *context, const char *soname) {
    const CuHit hit = cu_search_variable(context, "LD_LIBRARY_PATH", soname);
    return hit.path ? hit : cu_search_loader_system(context, soname);
}
