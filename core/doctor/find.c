#include "core/doctor/find.h"

#include "core/doctor/declarations.h"
#include "core/doctor/providers.h"

#include <string.h>

static void free_occurrence(void *data) {
    CuOccurrence *occurrence = data;
    g_free(occurrence->header);
    g_free(occurrence->renamed);
    g_free(occurrence->library);
    g_free(occurrence->flag);
    g_free(occurrence);
}

/* NAME may be -lcufft, libcufft.so, libcufft.so.11 or libcufft. */
static const char *find_library(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const char *name) {
    if (g_str_has_prefix(name, "-l"))
        return cu_probe_linkable(diagnosis, toolkit, name + strlen("-l"));
    if (g_str_has_suffix(name, ".so"))
        return cu_probe_linkable(diagnosis, toolkit, cu_keep(diagnosis, cu_library_stem(name)));
    if (!g_str_has_prefix(name, "lib"))
        return NULL;
    const char *exact = cu_probe_file(diagnosis, toolkit, name);
    return exact ? exact : cu_probe_linkable(diagnosis, toolkit, name + strlen("lib"));
}

static void find_file(CuDiagnosis *diagnosis, const char *name, CuOccurrence *occurrence) {
    const CuToolkit *toolkit = occurrence->toolkit;
    occurrence->header = g_strdup(cu_probe_header(diagnosis, toolkit, name));
    occurrence->library = g_strdup(find_library(diagnosis, toolkit, name));
    if (occurrence->library)
        occurrence->flag = g_strdup(cu_link_flag(diagnosis, occurrence->library));
    else
        occurrence->library = cu_toolkit_find(toolkit, CU_FOLDER_BIN, name);
    if (!occurrence->library)
        occurrence->library = cu_toolkit_find(toolkit, CU_FOLDER_LIBDEVICE, name);
}

/* A name of no family may still be in any of CUDA's libraries, as fftw_execute is in libcufftw. */
static const char *search_every_library(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const char *name) {
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB]) {
        const char *previous = ".";
        CU_EACH (const char *, file, cu_folder_names(folder, CU_FOLDER_LIB)) {
            if (!strstr(file, ".so") || g_str_has_prefix(file, previous))
                continue;
            previous = file;
            const char *path = cu_keep(diagnosis, cu_path(folder->path, file));
            if (cu_local_defines(diagnosis, path, name))
                return path;
        }
    }
    return NULL;
}

static void find_identifier(CuDiagnosis *diagnosis, const char *name, CuOccurrence *occurrence) {
    const CuToolkit *toolkit = occurrence->toolkit;
    const char *header = cu_toolkit_declares(diagnosis, toolkit, name);
    const char *renamed = header ? cu_header_renames(diagnosis, header, name) : NULL;
    const char *symbol = renamed ? renamed : name;
    const char *library = cu_probe_symbol(diagnosis, toolkit, symbol);
    if (!header && !cu_family_of_name(symbol))
        library = search_every_library(diagnosis, toolkit, symbol);
    *occurrence = (CuOccurrence){toolkit, g_strdup(header), g_strdup(renamed), g_strdup(library),
                                 library ? g_strdup(cu_link_flag(diagnosis, library)) : NULL};
}

/* People type a struct's member without its type. */
static const char *complete_name(CuDiagnosis *diagnosis, const char *name) {
    const char *member = cu_format(diagnosis, "cudaDeviceProp.%s", name);
    if (name[0] == '_' && !cu_family_of_name(name) && cu_family_of_name(name + 1))
        return name + 1;
    return !cu_lifetime_of(diagnosis, name) && cu_lifetime_of(diagnosis, member) ? member : name;
}

CuFound *cu_find(CuInventory *inventory, const char *name) {
    g_autoptr(CuDiagnosis) diagnosis = cu_diagnosis_new(inventory->context, inventory);
    name = complete_name(diagnosis, name);
    const CuLifetime *of_name = cu_lifetime_of(diagnosis, name);
    const CuLifetime *lifetime =
        of_name ? of_name : cu_history_find_header(cu_diagnosis_history(diagnosis), name);
    CuFound *found = g_new(CuFound, 1);
    *found = (CuFound){g_strdup(name), lifetime ? cu_lifetime_describe(lifetime) : NULL,
                       g_ptr_array_new_with_free_func(free_occurrence)};
    g_ptr_array_sort(inventory->toolkits, cu_toolkit_compare_newest);
    CU_EACH (const CuToolkit *, toolkit, inventory->toolkits) {
        CuOccurrence occurrence = {.toolkit = toolkit};
        if (!of_name && name[0] && !strstr(name, ".."))
            find_file(diagnosis, name, &occurrence);
        if (!occurrence.header && !occurrence.library && (of_name || !strpbrk(name, "./-")))
            find_identifier(diagnosis, name, &occurrence);
        if (occurrence.header || occurrence.library)
            g_ptr_array_add(found->occurrences, g_memdup2(&occurrence, sizeof occurrence));
    }
    return found;
}

void cu_found_free(CuFound *found) {
    g_free(found->name);
    g_free(found->history);
    g_ptr_array_unref(found->occurrences);
    g_free(found);
}

json_t *cu_found_json(const CuFound *found) {
    json_t *matches = json_array();
    CU_EACH (const CuOccurrence *, occurrence, found->occurrences)
        json_array_append_new(matches, json_pack("{ss so so so so so}", "toolkit", occurrence->toolkit->id,
                                                 "version", cu_json_version(occurrence->toolkit->version),
                                                 "header", cu_json_text(occurrence->header), "renamed_to",
                                                 cu_json_text(occurrence->renamed), "library",
                                                 cu_json_text(occurrence->library), "flag",
                                                 cu_json_text(occurrence->flag)));
    return json_pack("{so so so}", "name", cu_json_text(found->name), "history", cu_json_text(found->history),
                     "matches", matches);
}
