#include "core/workflow/available.h"

#include "core/base/text.h"

CuTask *cu_listing_start(const CuContext *context, CuRequest request) {
    request.operation = CU_OPERATION_AVAILABLE;
    return cu_task_start(context, request);
}

CuListing *cu_listing_finish(CuTask *task, GError **error) {
    if (!cu_task_wait(task, NULL, error))
        return NULL;
    CuListing *listing = g_new(CuListing, 1);
    *listing = (CuListing){(CuSourceId)json_integer_value(json_object_get(task->result, "source")),
                           (CuCpuId)json_integer_value(json_object_get(task->result, "cpu")),
                           g_strdup(cu_json_get_text(task->result, "origin")),
                           g_array_new(FALSE, FALSE, sizeof(CuAvailable))};
    const json_t *releases = json_object_get(task->result, "releases");
    for (size_t i = 0; i < json_array_size(releases); i++) {
        const json_t *fields = json_array_get(releases, i);
        const CuAvailable release = {.version = cu_version_parse(cu_json_get_text(fields, "version")),
                                     .is_offered = true,
                                     .can_compile = json_is_true(json_object_get(fields, "can_compile"))};
        g_array_append_val(listing->releases, release);
    }
    return listing;
}

void cu_listing_free(CuListing *listing) {
    g_array_unref(listing->releases);
    g_free(listing->origin);
    g_free(listing);
}

/* cuenv's own 10.2.89 is listed as 10.2. Any other toolkit must know its update to count as a release. */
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

GArray *cu_available_list(const CuMachine *machine, const CuListing *listing) {
    GArray *releases = g_array_new(FALSE, FALSE, sizeof(CuAvailable));
    for (guint i = 0; listing && i < listing->releases->len; i++)
        add(releases, machine, g_array_index(listing->releases, CuAvailable, i));
    CU_EACH (const CuToolkit *, toolkit, machine->inventory->toolkits)
        mark(releases, machine, toolkit);
    g_array_sort(releases, compare_newest);
    return releases;
}
