#include "core/toolkit/toolkit.h"

#include "core/base/files.h"
#include "core/base/mounts.h"
#include "core/base/text.h"

#include <errno.h>
#include <unistd.h>

static void free_folder(void *data) {
    CuFolder *folder = data;
    g_free(folder->path);
    g_clear_pointer(&folder->names, g_ptr_array_unref);
    g_free(folder);
}

CuToolkit *cu_toolkit_new(CuOrigin origin, const char *root) {
    CuToolkit *toolkit = g_new0(CuToolkit, 1);
    g_autofree char *digest = cu_text_digest(root);
    toolkit->id = g_strconcat(cu_origin_name(origin), "-", digest, NULL);
    toolkit->root = g_strdup(root);
    toolkit->origin = origin;
    toolkit->problems = cu_strings_new();
    for (CuFolderKind kind = 0; kind < CU_FOLDER_KINDS; kind++)
        toolkit->folders[kind] = g_ptr_array_new_with_free_func(free_folder);
    return toolkit;
}

void cu_part_clear(CuPart *part) {
    g_free(part->header_path);
    g_free(part->library_path);
    g_free(part->soname);
    g_free(part->archive_path);
    g_free(part->stub_path);
    g_free(part->note);
    *part = (CuPart){0};
}

CuVersion cu_part_version(const CuPart *part) {
    return part->header.count > part->library.count ? part->header : part->library;
}

char *cu_part_describe(const CuPart *part) {
    if (part->status == CU_STATUS_MISMATCH && cu_version_conflicts(part->header, part->library))
        return g_strconcat(cu_version_text(part->header).text, "/", cu_version_text(part->library).text,
                           NULL);
    return part->status == CU_STATUS_ABSENT ? NULL : g_strdup(cu_version_text(cu_part_version(part)).text);
}

void cu_toolkit_free(CuToolkit *toolkit) {
    for (CuFolderKind kind = 0; kind < CU_FOLDER_KINDS; kind++)
        g_ptr_array_unref(toolkit->folders[kind]);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        cu_part_clear(&toolkit->parts[id]);
    g_ptr_array_unref(toolkit->problems);
    g_free(toolkit->id);
    g_free(toolkit->root);
    g_free(toolkit->site_packages);
    g_free(toolkit->nvcc);
    g_free(toolkit);
}

void cu_toolkit_add_folder(CuToolkit *toolkit, CuFolderKind kind, const char *base, const char *relative,
                           bool shared) {
    g_autofree char *path = g_strconcat(base, "/", relative, "/", NULL);
    if (!cu_path_answers(path)) {
        cu_strings_add(toolkit->problems, "cannot read %s: it is on a mount that does not answer", path);
        return;
    }
    if (access(path, R_OK | X_OK) != 0) {
        if (errno == EACCES || errno == ELOOP)
            cu_strings_add(toolkit->problems, "cannot read %s: %s", path, g_strerror(errno));
        return;
    }
    g_autofree char *real = kind <= CU_FOLDER_LIB ? cu_path_real(path) : cu_path(base, relative);
    CU_EACH (const CuFolder *, known, toolkit->folders[kind])
        if (g_strcmp0(known->path, real) == 0)
            return;
    if (!real)
        return;
    CuFolder *folder = g_new(CuFolder, 1);
    *folder = (CuFolder){g_steal_pointer(&real), shared, NULL};
    g_ptr_array_add(toolkit->folders[kind], folder);
}

char *cu_toolkit_find(const CuToolkit *toolkit, CuFolderKind kind, const char *name) {
    CU_EACH (const CuFolder *, folder, toolkit->folders[kind]) {
        g_autofree char *path = g_strconcat(folder->path, "/", name, NULL);
        if (cu_is_present(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool cu_toolkit_has(const CuToolkit *toolkit, CuFolderKind kind, const char *name) {
    g_autofree char *path = cu_toolkit_find(toolkit, kind, name);
    return path != NULL;
}

GPtrArray *cu_toolkit_paths(const CuToolkit *toolkit, CuFolderKind kind) {
    GPtrArray *paths = cu_strings_new();
    CU_EACH (const CuFolder *, folder, toolkit->folders[kind])
        g_ptr_array_add(paths, g_strdup(folder->path));
    return paths;
}

bool cu_toolkit_is_broken(const CuToolkit *toolkit) {
    for (CuFolderKind kind = CU_FOLDER_BIN; kind <= CU_FOLDER_LIB; kind++)
        if (toolkit->folders[kind]->len)
            return false;
    return true;
}

char *cu_toolkit_describe(const CuToolkit *toolkit) {
    if (!toolkit->version.count)
        return g_strdup_printf("CUDA of unknown version (%s)", toolkit->id);
    return g_strdup_printf("CUDA %s (%s)", cu_version_text(toolkit->version).text, toolkit->id);
}

static bool belongs(const CuFolder *folder, CuFolderKind kind, const char *name) {
    switch (kind) {
    case CU_FOLDER_BIN:
        return cu_is_cuda_program(name);
    case CU_FOLDER_LIB:
        return cu_is_cuda_library(name);
    case CU_FOLDER_LIBDEVICE:
        return g_str_has_prefix(name, "libdevice") && g_str_has_suffix(name, ".bc");
    default:
        return folder->shared ? cu_is_cuda_header(name) : !g_str_has_prefix(name, "__");
    }
}

const GPtrArray *cu_folder_names(CuFolder *folder, CuFolderKind kind) {
    if (folder->names)
        return folder->names;
    folder->names = cu_folder_list(folder->path);
    for (guint i = folder->names->len; i-- > 0;)
        if (!belongs(folder, kind, folder->names->pdata[i]))
            g_ptr_array_remove_index_fast(folder->names, i);
    cu_strings_sort(folder->names);
    return folder->names;
}

const char *cu_origin_name(CuOrigin origin) {
    static const char *const names[] = {"cuenv", "system",    "debian", "hpcsdk", "conda", "pip",
                                        "spack", "easybuild", "nix",    "jetson", "custom"};
    return names[origin];
}

const char *cu_status_name(CuStatus status) {
    static const char *const names[] = {"absent", "ok", "mismatch", "header-only", "library-only", "unknown"};
    return names[status];
}
