#include "gpu/programs/libraries.h"

#include "core/base/files.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/facts/releases.h"

#include <string.h>

enum { MOST_RECORD_BYTES = 16 * 1024 * 1024, HASH_DIGITS = 8 };

void cu_program_library_free(CuProgramLibrary *library) {
    g_free(library->path);
    g_free(library->name);
    g_free(library->version);
    g_free(library->wheel);
    g_free(library->source);
    g_free(library);
}

/* A wheel that bundles a library adds a hash to its name, as in libcudart-09529672.so.12. */
static char *plain_file_name(const char *path) {
    const char *name = cu_path_name(path);
    const char *dash = strchr(name, '-');
    if (dash && strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS)
        return g_strdup_printf("%.*s%s", (int)(dash - name), name, dash + 1 + HASH_DIGITS);
    return g_strdup(name);
}

static bool is_driver(const char *name) {
    return g_str_has_prefix(name, "libcuda.so");
}

bool cu_program_library_matches(const char *path) {
    if (!g_str_has_prefix(cu_path_name(path), "lib") || !strstr(cu_path_name(path), ".so"))
        return false;
    g_autofree char *name = plain_file_name(path);
    return is_driver(name) || cu_component_of_library(name) != CU_COMPONENT_COUNT || cu_is_cuda_library(name);
}

static bool record_lists(const char *record, const char *relative) {
    g_autofree char *text = cu_file_read_head(record, MOST_RECORD_BYTES);
    g_autofree char *entry = g_strconcat(relative, ",", NULL);
    return text && strstr(text, entry);
}

/* The name and version of the distribution in SITE that has the file RELATIVE. Only those named like its top
   folder are read, such as nvidia_* for nvidia/ and cupy_* for cupy.libs/. */
static char *find_wheel(const char *site, const char *relative) {
    const int stem = (int)strspn(relative, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    g_autofree char *pattern = g_strdup_printf("%.*s*.dist-info/RECORD", stem, relative);
    g_autoptr(GPtrArray) records = cu_folder_glob(site, pattern);
    CU_EACH (const char *, record, records) {
        if (!record_lists(record, relative))
            continue;
        g_autofree char *folder = g_path_get_dirname(record);
        const char *name = cu_path_name(folder);
        return g_strdelimit(g_strndup(name, strlen(name) - strlen(".dist-info")), "-", ' ');
    }
    return NULL;
}

static void add_wheel(const CuContext *context, const char *process, CuProgramLibrary *library) {
    const char *marker = g_strrstr(library->path, "-packages/");
    if (!marker)
        return;
    const char *relative = marker + strlen("-packages/");
    library->source = g_strndup(library->path, (size_t)(relative - 1 - library->path));
    g_autofree char *site =
        library->foreign ? cu_path(process, "root", library->source) : g_strdup(library->source);
    if (!library->deleted && cu_path_may_search(context, site))
        library->wheel = find_wheel(site, relative);
}

/* A file's name often has only the major. NVIDIA's wheels have the version of the library in them. */
static void refine_version(CuProgramLibrary *library) {
    if (cu_version_parse(library->version ? library->version : "").count > 2)
        return;
    const bool has_part = library->toolkit && library->component != CU_COMPONENT_COUNT;
    CuVersion version =
        has_part ? cu_part_version(&library->toolkit->parts[library->component]) : (CuVersion){0};
    const char *space = library->wheel ? strchr(library->wheel, ' ') : NULL;
    if (space && g_str_has_prefix(library->wheel, "nvidia_"))
        version = cu_version_scan(space + 1, NULL);
    if (version.count < 2)
        return;
    g_free(library->version);
    library->version = g_strdup(cu_version_text(version).text);
}

static CuVersion find_release(const CuProgramLibrary *library, const char *file_name) {
    if (library->component == CU_COMPONENT_COUNT || cu_component(library->component)->tie == CU_TIE_NONE)
        return (CuVersion){0};
    const CuVersion owner = library->toolkit ? cu_version_series(library->toolkit->version) : (CuVersion){0};
    const CuVersion version = cu_version_parse(library->version ? library->version : "");
    /* Two parts are a soname: all of CUDA 11 has libcudart.so.11.0. */
    const CuVersion series =
        version.count > 2 ? cu_series_of_component(library->component, version, owner) : (CuVersion){0};
    if (series.count)
        return series;
    if (owner.count)
        return owner;
    if (cu_component(library->component)->tie == CU_TIE_SERIES)
        return cu_version_cut(version, 1);
    const CuSeriesRange range = cu_series_of_soname(file_name);
    return range.last.count && range.first.part[0] == range.last.part[0] ? cu_version_cut(range.first, 1)
                                                                         : (CuVersion){0};
}

CuProgramLibrary *cu_program_library_identify(CuInventory *inventory, const char *process, const char *path,
                                              bool deleted, bool foreign) {
    g_autofree char *file_name = plain_file_name(path);
    const char *stem = file_name + strlen("lib");
    const char *suffix = strstr(file_name, ".so.");
    CuProgramLibrary *library = g_new(CuProgramLibrary, 1);
    *library = (CuProgramLibrary){.path = g_strdup(path),
                                  .component = cu_component_of_library(file_name),
                                  .is_driver = is_driver(file_name),
                                  .deleted = deleted,
                                  .foreign = foreign};
    library->name =
        library->is_driver ? g_strdup("driver") : g_strndup(stem, (size_t)(strstr(stem, ".so") - stem));
    /* Under WSL2 the driver's file is libcuda.so.1 or .1.1, which is no version. */
    if (suffix && !(library->is_driver && cu_version_scan(suffix + strlen(".so."), NULL).part[0] == 1))
        library->version = g_strdup(suffix + strlen(".so."));
    /* What is at that path now says nothing of a deleted or foreign file. */
    if (!deleted && !foreign && !library->is_driver)
        library->toolkit = cu_inventory_owner(inventory, path);
    add_wheel(inventory->context, process, library);
    if (!library->source)
        library->source = library->toolkit ? g_strdup(library->toolkit->root) : g_path_get_dirname(path);
    refine_version(library);
    library->release = find_release(library, file_name);
    return library;
}

bool cu_program_libraries_clash(const CuProgramLibrary *left, const CuProgramLibrary *right) {
    if (!cu_version_conflicts(left->release, right->release))
        return false;
    if (left->release.part[0] != right->release.part[0])
        return true;
    /* One install may hold parts of several minors, which were chosen together. */
    const CuProgramLibrary *newer = cu_version_compare(left->release, right->release) > 0 ? left : right;
    return !g_str_equal(left->source, right->source) && !cu_component(newer->component)->may_be_newer;
}
