/* conda channels as a source. */
#include "core/base/text.h"
#include "core/install/conda/channel.h"
#include "core/install/conda/solve.h"

#include <gnu/libc-version.h>

/* The one package of conda-forge's releases before 12: libraries, with no compiler or headers. */
#define RUNTIME "cudatoolkit"

static CuSolver *new_solver(const CuQuery *query, CuVersion release) {
    const char *glibc = cu_context_get(query->context, "CONDA_OVERRIDE_GLIBC");
    return cu_solver_new(query->index, release, query->cpu, query->gpu,
                         glibc ? glibc : gnu_get_libc_version());
}

static bool can_compile(CuSolver *solver) {
    g_autoptr(GPtrArray) names = cu_strings_new();
    for (const CuOffer *offer = cu_offers; offer->name; offer++)
        if (offer->profile == CU_PROFILE_MINIMAL &&
            !cu_offer_expand(offer->conda, cu_solver_has, solver, names, NULL))
            return false;
    return true;
}

static bool is_listed(const GArray *releases, CuVersion version) {
    for (guint i = 0; i < releases->len; i++)
        if (cu_version_starts_with(g_array_index(releases, CuRelease, i).version, version))
            return true;
    return false;
}

/* Adds the releases that the versions of the package NAME stand for, cut to PARTS. */
static void add_releases(const CuQuery *query, const char *name, guint parts, GHashTable *tried,
                         GArray *releases) {
    const bool is_runtime = g_str_equal(name, RUNTIME);
    CU_EACH (const CuRecord *, record, cu_conda_index_find(query->index, name)) {
        const CuVersion version = cu_version_cut(cu_version_parse(record->version), parts);
        if (version.count < 2 || is_listed(releases, version) ||
            (!is_runtime && !g_hash_table_add(tried, g_strdup(cu_version_text(version).text))))
            continue;
        g_autoptr(CuSolver) solver = new_solver(query, version);
        const CuRelease release = {version, !is_runtime};
        if (is_runtime ? cu_solver_has(RUNTIME, solver) : can_compile(solver))
            g_array_append_val(releases, release);
    }
}

static bool load_index(CuQuery *query, GError **error) {
    if (!query->index)
        query->index = cu_conda_index_load(query, error);
    return query->index != NULL;
}

static bool list(CuQuery *query, CuVersion wanted G_GNUC_UNUSED, GArray *releases, GError **error) {
    if (!load_index(query, error))
        return false;
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *name = cu_conda_names(CU_CONDA_METAPACKAGES); *name; name++)
        add_releases(query, *name, 3, tried, releases);
    for (const char *const *name = cu_conda_names(CU_CONDA_COMPILERS); *name; name++)
        add_releases(query, *name, 2, tried, releases);
    /* Its Arm builds are for servers, although they do not say so. */
    if (query->cpu != CU_CPU_JETSON)
        add_releases(query, RUNTIME, 3, tried, releases);
    return true;
}

static void add_package(CuInstallPlan *plan, const CuRecord *record) {
    CuPackage *package =
        cu_install_plan_add(plan, CU_SOURCE_CONDA, record->name, record->version, record->url);
    package->size = json_integer_value(json_object_get(record->fields, "size"));
    package->sha256 = g_strdup(cu_json_get_text(record->fields, "sha256"));
    package->checksum = g_strdup(cu_json_get_text(record->fields, "md5"));
    package->license = g_strdup(cu_json_get_text(record->fields, "license"));
}

static GPtrArray *choose_runtime(const CuQuery *query, CuInstallPlan *plan, CuSolver *solver,
                                 GError **error) {
    for (guint i = plan->components->len; i-- > 0;) {
        const char *name = plan->components->pdata[i];
        if (cu_offer_find(name, NULL)->in_cudatoolkit || !cu_strings_contain(query->named, name))
            g_ptr_array_remove_index(plan->components, i);
    }
    GPtrArray *names = cu_source_choose(query, plan, cu_solver_has, solver, error);
    if (!names)
        return NULL;
    g_ptr_array_add(names, g_strdup(RUNTIME));
    for (const CuOffer *offer = cu_offers; offer->name; offer++)
        if (offer->in_cudatoolkit)
            g_ptr_array_add(plan->components, g_strdup(offer->name));
    cu_strings_add(plan->notes,
                   "this channel has only the runtime libraries of CUDA %s, with no compiler or headers. "
                   "For those, add --from nvidia",
                   cu_version_text(plan->release).text);
    return names;
}

static bool fill_plan(CuQuery *query, CuInstallPlan *plan, GError **error) {
    if (!load_index(query, error))
        return false;
    g_autoptr(CuSolver) solver = new_solver(query, plan->release);
    g_autoptr(GPtrArray) names = !can_compile(solver) && cu_solver_has(RUNTIME, solver)
                                     ? choose_runtime(query, plan, solver, error)
                                     : cu_source_choose(query, plan, cu_solver_has, solver, error);
    g_autoptr(GPtrArray) records = names ? cu_solver_solve(solver, names, plan->notes, error) : NULL;
    if (!records)
        return false;
    CU_EACH (const CuRecord *, record, records)
        add_package(plan, record);
    return true;
}

const CuSource cu_source_conda = {cu_conda_locate, list, fill_plan};
