#include "core/install/available.h"

#include "core/base/text.h"

/* A release such as 10.2.89 is listed as 10.2 once installed. Of another's toolkit, a series says too little.
 */
static CuAvailable *find(const GArray *releases, const CuToolkit *toolkit) {
    if (toolkit->version.count < 3 && toolkit->origin != CU_ORIGIN_CUENV)
        return NULL;
    for (guint i = 0; i < releases->len; i++)
        if (cu_version_starts_with(g_array_index(releases, CuAvailable, i).version, toolkit->version))
            return &g_array_index(releases, CuAvailable, i);
    return NULL;
}

static void add(GArray *releases, const CuMachine *machine, CuAvailable release) {
    release.fitness = cu_driver_fitness(machine->driver, release.version);
    g_array_append_val(releases, release);
}

static void mark(GArray *releases, const CuMachine *machine, const CuToolkit *toolkit) {
    CuAvailable *release = find(releases, toolkit);
    const bool is_own = toolkit->origin == CU_ORIGIN_CUENV;
    if (release && (!release->installed || (is_own && release->installed->origin != CU_ORIGIN_CUENV)))
        release->installed = toolkit;
    else if (is_own)
        add(releases, machine,
            (CuAvailable){
                .version = toolkit->version, .can_compile = toolkit->can_compile, .installed = toolkit});
}

static int compare_newest(const void *left, const void *right) {
    return cu_version_compare(((const CuAvailable *)right)->version, ((const CuAvailable *)left)->version);
}

GArray *cu_available_list(const CuMachine *machine, const json_t *listing) {
    GArray *releases = g_array_new(FALSE, FALSE, sizeof(CuAvailable));
    const json_t *offered = json_object_get(listing, "releases");
    for (size_t i = 0; i < json_array_size(offered); i++) {
        const json_t *release = json_array_get(offered, i);
        add(releases, machine,
            (CuAvailable){.version = cu_version_parse(cu_json_get_text(release, "version")),
                          .is_offered = true,
                          .can_compile = json_is_true(json_object_get(release, "can_compile"))});
    }
    CU_EACH (const CuToolkit *, toolkit, machine->inventory->toolkits)
        mark(releases, machine, toolkit);
    g_array_sort(releases, compare_newest);
    return releases;
}

json_t *cu_available_json(const json_t *listing, const GArray *releases) {
    json_t *list = json_array();
    for (guint i = 0; i < releases->len; i++) {
        const CuAvailable *release = &g_array_index(releases, CuAvailable, i);
        json_array_append_new(
            list,
            json_pack("{so sb sb sb so ss so}", "version", cu_json_version(release->version), "offered",
                      release->is_offered, "can_compile", release->can_compile, "installed",
                      release->installed != NULL, "toolkit",
                      cu_json_text(release->installed ? release->installed->id : NULL), "runs",
                      cu_runs_name(release->fitness.runs), "reason", cu_json_text(release->fitness.reason)));
    }
    json_t *document = json_deep_copy(listing);
    json_object_set_new(document, "releases", list);
    return document;
}
