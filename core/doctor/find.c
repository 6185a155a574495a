#include "core/doctor/find.h"

#include "core/doctor/providers.h"

#include <string.h>

static void free_sighting(void *data) {
    CuSighting *sighting = data;
    g_free(sighting->header);
    g_free(sighting->renamed);
    g_free(sighting->library);
    g_free(sighting->flag);
    g_free(sighting);
}

static void find_file(CuDiagnosis *c, const char *name, CuSighting *sighting) {
    const CuToolkit *toolkit = sighting->toolkit;
    const bool is_flag = g_str_has_prefix(name, "-l");
    const char *library =
        is_flag || g_str_has_suffix(name, ".so")
            ? cu_probe_linkable(c, toolkit,
                                cu_diagnosis_keep(c, is_flag ? g_strdup(name + 2) : cu_library_stem(name)))
        : g_str_has_prefix(name, "lib")
            ? cu_probe_file(c, toolkit, name) ?: cu_probe_linkable(c, toolkit, name + strlen("lib"))
            : NULL;
    sighting->header = g_strdup(cu_probe_header(c, toolkit, name));
    sighting->flag = library ? g_strdup(cu_link_flag(c, library)) : NULL;
    sighting->library = library ? g_strdup(library) : cu_toolkit_find(toolkit, CU_FOLDER_BIN, name) ?: cu_toolkit_find(toolkit, CU_FOLDER_LIBDEVICE, name);
}

/* A name of no family may still be in any of CUDA's libraries, as fftw_execute is in libcufftw. */
static const char *search_every_library(CuDiagnosis *c, const CuToolkit *toolkit, const char *name) {
    CU_EACH (CuFolder *, folder, toolkit->folders[CU_FOLDER_LIB]) {
        const char *previous = ".";
        CU_EACH (const char *, file, cu_folder_names(folder, CU_FOLDER_LIB)) {
            if (!strstr(file, ".so") || g_str_has_prefix(file, previous))
                continue;
            previous = file;
            const char *path = cu_diagnosis_keep(c, cu_path(folder->path, file));
            if (cu_diagnosis_defines(c, path, name))
                return path;
        }
    }
    return NULL;
}

static void find_identifier(CuDiagnosis *c, const char *name, CuSighting *sighting) {
    const CuToolkit *toolkit = sighting->toolkit;
    const char *header = cu_toolkit_declares(c, toolkit, name);
    const char *renamed = header ? cu_header_renames(c, header, name) : NULL;
    const char *symbol = renamed ? renamed : name;
    const char *library = cu_family_of_name(symbol) ? cu_probe_symbol(c, toolkit, symbol)
                          : header                  ? NULL
                                                    : search_every_library(c, toolkit, symbol);
    *sighting = (CuSighting){toolkit, g_strdup(header), g_strdup(renamed), g_strdup(library),
                             library ? g_strdup(cu_link_flag(c, library)) : NULL};
}

/* People type a struct's member without its type. */
static const char *complete_name(CuDiagnosis *c, const char *name) {
    const char *member = cu_diagnosis_text(c, "cudaDeviceProp.%s", name);
    if (name[0] == '_' && !cu_family_of_name(name) && cu_family_of_name(name + 1))
        return name + 1;
    return !cu_history_find(cu_diagnosis_history(c), name) && cu_history_find(cu_diagnosis_history(c), member)
               ? member
               : name;
}

CuFound *cu_find(CuInventory *inventory, const char *name) {
    g_autoptr(CuDiagnosis) c = cu_diagnosis_new(inventory->context, inventory, CU_SEVERITY_INFO);
    name = complete_name(c, name);
    const CuLifetime *of_name = cu_history_find(cu_diagnosis_history(c), name);
    const CuLifetime *lifetime = of_name ? of_name : cu_history_find_header(cu_diagnosis_history(c), name);
    CuFound *found = g_new(CuFound, 1);
    *found = (CuFound){g_strdup(name), lifetime ? cu_lifetime_describe(lifetime) : NULL,
                       g_ptr_array_new_with_free_func(free_sighting)};
    g_ptr_array_sort(inventory->toolkits, cu_toolkit_compare_newest);
    CU_EACH (const CuToolkit *, toolkit, inventory->toolkits) {
        CuSighting sighting = {.toolkit = toolkit};
        if (!of_name && name[0] && !strstr(name, ".."))
            find_file(c, name, &sighting);
        if (!sighting.header && !sighting.library && (of_name || !strpbrk(name, "./-")))
            find_identifier(c, name, &sighting);
        if (sighting.header || sighting.library)
            g_ptr_array_add(found->sightings, g_memdup2(&sighting, sizeof sighting));
    }
    return found;
}

void cu_found_free(CuFound *found) {
    g_free(found->name);
    g_free(found->history);
    g_ptr_array_unref(found->sightings);
    g_free(found);
}

json_t *cu_found_json(const CuFound *found) {
    json_t *matches = json_array();
    CU_EACH (const CuSighting *, sighting, found->sightings)
        json_array_append_new(matches, json_pack("{ss so so so so so}", "toolkit", sighting->toolkit->id,
                                                 "version", cu_json_version(sighting->toolkit->version),
                                                 "header", cu_json_text(sighting->header), "renamed_to",
                                                 cu_json_text(sighting->renamed), "library",
                                                 cu_json_text(sighting->library), "flag",
                                                 cu_json_text(sighting->flag)));
    return json_pack("{so so so}", "name", cu_json_text(found->name), "history", cu_json_text(found->history),
                     "matches", matches);
}
