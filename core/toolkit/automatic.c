#include "core/toolkit/automatic.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/toolkit/driver.h"
#include "core/toolkit/host_compiler.h"
#include "core/toolkit/python.h"
#include "core/toolkit/spec.h"

typedef struct {
    const CuContext *context;
    const CuDriver *driver;
    CuVersion torch;
} Limits;

static char *why_refused(const Limits *limits, const CuToolkit *toolkit) {
    const CuFitness fitness = cu_driver_fitness(limits->driver, toolkit->version);
    if (fitness.runs == CU_RUNS_NO)
        return g_strdup(fitness.reason);
    if (cu_version_conflicts(cu_version_cut(limits->torch, 1), toolkit->version))
        return g_strdup_printf("torch was built for CUDA %s, and refuses another major",
                               cu_version_text(limits->torch).text);
    g_auto(CuHostCompiler) host = cu_host_compiler_choose(limits->context, toolkit);
    if (host.too_new && !host.replacement)
        return g_strdup_printf("it needs gcc %u or older, and only gcc %u is installed", toolkit->gcc_max,
                               host.default_major);
    return NULL;
}

static int merit(const Limits *limits, const CuToolkit *toolkit) {
    const bool fully_runs = cu_driver_fitness(limits->driver, toolkit->version).runs != CU_RUNS_LIMITED;
    return toolkit->can_compile * 4 + cu_version_starts_with(toolkit->version, limits->torch) * 2 +
           fully_runs;
}

static int compare_merit(const void *left_data, const void *right_data, void *limits) {
    const CuToolkit *left = *(const CuToolkit *const *)left_data;
    const CuToolkit *right = *(const CuToolkit *const *)right_data;
    const int by_merit = merit(limits, right) - merit(limits, left);
    const int by_series =
        cu_version_compare(cu_version_series(right->version), cu_version_series(left->version));
    if (by_merit || by_series)
        return by_merit ? by_merit : by_series;
    return cu_toolkit_compare_rank(left_data, right_data);
}

static void explain_choice(const Limits *limits, const CuToolkit *chosen, GPtrArray *notes) {
    const CuFitness fitness = cu_driver_fitness(limits->driver, chosen->version);
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "auto: %s is the newest that fits the host compiler",
                    cu_version_text(chosen->version).text);
    if (limits->torch.count)
        g_string_append_printf(note, " and torch, which was built for CUDA %s",
                               cu_version_text(limits->torch).text);
    g_string_append_printf(note, "; %s", fitness.reason);
    if (limits->driver->kind == CU_DRIVER_NONE)
        g_string_append(note, ", so the driver and GPU set no limit");
    g_ptr_array_add(notes, g_strdup(note->str));
}

CuToolkit *cu_automatic_choose(const CuContext *context, GPtrArray *candidates, GPtrArray *notes,
                               GError **error) {
    g_autoptr(CuDriver) driver = cu_driver_load(context);
    g_autoptr(GPtrArray) sites = cu_python_sites(context);
    const CuSite *site = cu_python_find(sites, "torch");
    Limits limits = {.context = context, .driver = driver};
    if (site)
        limits.torch = cu_python_torch_cuda(site);
    g_ptr_array_sort_with_data(candidates, compare_merit, &limits);
    g_autoptr(GString) refusals = g_string_new(NULL);
    CU_EACH (CuToolkit *, toolkit, candidates) {
        g_autofree char *reason = why_refused(&limits, toolkit);
        g_autofree char *name = cu_toolkit_describe(toolkit);
        if (reason) {
            g_string_append_printf(refusals, "\n  %s: %s", name, reason);
            continue;
        }
        if (notes)
            explain_choice(&limits, toolkit, notes);
        if (notes && refusals->len)
            cu_strings_add(notes, "passed over:%s", refusals->str);
        return toolkit;
    }
    cu_error_set(error, "no installed toolkit fits this machine:%s\nTo get one: cuenv install %s",
                 refusals->str, limits.torch.count ? cu_version_text(limits.torch).text : "auto");
    return NULL;
}
