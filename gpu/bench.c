#include "gpu/bench.h"

#include "core/base/text.h"
#include "core/toolkit/releases.h"
#include "gpu/kept_results.h"

#include <poll.h>

enum { OLDEST_MAJOR = 11 };

static void tell(const CuBench *bench, const CuRun *run, const CuResult *result) {
    if (bench->request.listener)
        bench->request.listener(run, result, bench->request.data);
}

/* FAULT is consumed. */
static void fail_result(const CuBench *bench, const CuRun *run, CuResult *result, CuFault *fault) {
    g_clear_pointer(&result->fault, cu_fault_free);
    result->fault = fault;
    result->figure = result->ceiling = (CuFigure){0};
    tell(bench, run, result);
}

/* FAULT is consumed. A live figure goes too, since it is no longer true. */
static void fail_run(const CuBench *bench, CuRun *run, CuFault *fault) {
    run->fault = fault;
    tell(bench, run, NULL);
    CU_EACH (CuResult *, result, run->results)
        if (!result->fault && (bench->request.live || !cu_result_has_figure(result)))
            fail_result(bench, run, result, cu_fault_copy(fault));
}

static CuFault *missing_library(const CuRun *run, CuComponentId id) {
    const CuComponent *component = cu_component(id);
    if (json_object_get(run->paths, component->name))
        return NULL;
    CuFault *fault =
        cu_fault_new(CU_FAULT_LIBRARY_MISSING, "%s has no lib%s.so", run->title, component->library);
    g_free(fault->fix);
    fault->fix = g_strdup_printf(
        "Add %s to it, or install a toolkit that has it: cuenv install %s%s%s", component->title,
        run->version.count ? cu_version_text(cu_version_series(run->version)).text : "auto",
        id == CU_CUDART ? "" : " --with ", id == CU_CUDART ? "" : component->name);
    return fault;
}

/* What files alone show. */
static CuFault *evident_fault(const CuRun *run, const CuDriver *driver) {
    const CuVersion least = cu_series_least_driver(run->version);
    CuFault *fault = cu_child_driver_fault(driver);
    if (fault)
        return fault;
    if (run->version.count && run->version.part[0] < OLDEST_MAJOR)
        return cu_fault_new(CU_FAULT_TOOLKIT_TOO_OLD, "%s is older than CUDA %d", run->title, OLDEST_MAJOR);
    if (driver->version.count && least.count && cu_version_compare(driver->version, least) < 0)
        return cu_fault_new(CU_FAULT_DRIVER_TOO_OLD, "%s needs driver %u or later, and this is %s",
                            run->title, least.part[0], driver->version_text);
    return missing_library(run, CU_CUDART);
}

/* The names of the cases that the worker is to have. Those that lack their library get their fault. */
static json_t *open_cases(const CuBench *bench) {
    json_t *names = json_array();
    CU_EACH (CuResult *, result, bench->run->results) {
        CuFault *fault =
            result->fault ? NULL : missing_library(bench->run, cu_case_facts(result->which)->library);
        if (fault)
            fail_result(bench, bench->run, result, fault);
        if (!result->fault && (bench->request.live || !cu_result_has_figure(result)))
            json_array_append_new(names, json_string(cu_case_name(result->which).text));
    }
    return names;
}

static void send_orders(CuBench *bench) {
    bench->child.resting = bench->paused;
    cu_job_send(bench->child.job, json_pack("{so sb}", "cases", open_cases(bench), "paused", bench->paused));
}

/* False if the run has nothing left for a worker. */
static bool start_worker(CuBench *bench) {
    CuRun *run = bench->run;
    g_autoptr(json_t) names = run->fault ? NULL : open_cases(bench);
    if (json_array_size(names) == 0)
        return false;
    const CuSeries *series = cu_series_find(run->version);
    guint lowest = 0;
    guint highest = 0;
    if (series)
        cu_series_arch_range(series, &lowest, &highest);
    CuFault *fault = cu_child_start(&bench->child, bench->context, "measure",
                                    json_pack("{sO si si sb sb}", "paths", run->paths, "gpu",
                                              bench->request.gpu, "least_arch", lowest, "live",
                                              bench->request.live, "asks_busy", bench->request.asks_busy));
    if (fault)
        fail_run(bench, run, fault);
    else
        send_orders(bench);
    return !fault;
}

/* Replaces the worker with one for the rest of this run, or else for the next. */
static void advance(CuBench *bench) {
    guint index = 0;
    g_ptr_array_find(bench->runs, bench->run, &index);
    cu_bench_stop(bench);
    for (; index < bench->runs->len; index++) {
        bench->run = bench->runs->pdata[index];
        if (start_worker(bench))
            return;
    }
    bench->run = NULL;
}

CuBench *cu_bench_start(const CuContext *context, const CuDriver *driver, const GPtrArray *toolkits,
                        const CuBenchRequest *request) {
    CuBench *bench = g_new(CuBench, 1);
    *bench = (CuBench){.context = context,
                       .request = *request,
                       .runs = g_ptr_array_new_with_free_func((GDestroyNotify)cu_run_free)};
    CU_EACH (const CuToolkit *, toolkit, toolkits) {
        CuRun *run = cu_run_new(toolkit, driver->version_text);
        CuFault *fault = evident_fault(run, driver);
        g_autoptr(json_t) paths = fault ? json_object() : cu_child_driver_paths(driver);
        json_object_update(run->paths, paths);
        run->busy = request->busy;
        cu_run_select(run, &request->selection);
        g_ptr_array_add(bench->runs, run);
        if (fault)
            fail_run(bench, run, fault);
    }
    advance(bench);
    return bench;
}

void cu_bench_stop(CuBench *bench) {
    cu_child_dismiss(&bench->child);
    g_clear_pointer(&bench->begun, g_free);
    bench->run = NULL;
}

void cu_bench_free(CuBench *bench) {
    cu_bench_stop(bench);
    g_ptr_array_unref(bench->runs);
    json_decref(bench->kept);
    g_free(bench->keep_problem);
    g_free(bench);
}

static bool is_keeping(const CuBench *bench) {
    return bench->request.keeps && !bench->keep_problem;
}

static void take_gpu(CuBench *bench, json_t *event) {
    CuRun *run = bench->run;
    g_autoptr(GError) error = NULL;
    if (run->gpu)
        return;
    run->gpu = g_strdup(cu_json_get_text(event, "name"));
    run->gpu_uuid = g_strdup(cu_json_get_text(event, "uuid"));
    run->buffer_bytes = (size_t)json_integer_value(json_object_get(event, "buffer_bytes"));
    /* Asked once, since later workers would see the load of the one before. */
    CU_EACH (CuRun *, each, bench->runs)
        each->busy |= json_is_true(json_object_get(event, "busy"));
    bench->request.asks_busy = false;
    if (is_keeping(bench) && !bench->kept &&
        !(bench->kept = cu_kept_load(bench->context, run->gpu_uuid, &error)))
        bench->keep_problem = g_strdup(error->message);
}

static void take_begin(CuBench *bench, json_t *event) {
    g_free(bench->begun);
    bench->begun = g_strdup(cu_json_get_text(event, "case"));
}

static void take_libraries(CuBench *bench, json_t *event) {
    json_t *libraries = json_object_get(event, "libraries");
    json_array_clear(bench->run->libraries);
    json_array_extend(bench->run->libraries, libraries);
}

/* NULL for a case that has been left since. */
static CuResult *set_figures(const CuBench *bench, const json_t *figures) {
    CuResult *result = cu_run_find(bench->run, cu_json_get_text(figures, "case"));
    if (!result || result->fault)
        return NULL;
    json_decref(result->facts);
    result->facts = json_incref(json_object_get(figures, "facts"));
    result->figure = cu_figure_of_json(json_object_get(figures, "figure"));
    result->ceiling = cu_figure_of_json(json_object_get(figures, "ceiling"));
    return result;
}

static void take_result(CuBench *bench, json_t *event) {
    CuResult *result = set_figures(bench, json_object_get(event, "figures"));
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&bench->begun, g_free);
    if (!result)
        return;
    json_decref(result->best);
    result->best = json_incref(cu_kept_best(bench->kept, bench->run, result));
    tell(bench, bench->run, result);
    if (is_keeping(bench) && !bench->run->busy && !cu_kept_add(bench->context, bench->run, result, &error))
        bench->keep_problem = g_strdup(error->message);
}

static void take_tick(CuBench *bench, json_t *event) {
    const json_t *list = json_object_get(event, "figures");
    for (size_t i = 0; !bench->paused && i < json_array_size(list); i++) {
        CuResult *result = set_figures(bench, json_array_get(list, i));
        if (result)
            tell(bench, bench->run, result);
    }
}

static void take_fault(CuBench *bench, json_t *event) {
    const char *name = cu_json_get_text(event, "case");
    CuResult *result = cu_run_find(bench->run, name);
    g_clear_pointer(&bench->begun, g_free);
    if (result)
        fail_result(bench, bench->run, result, cu_fault_of_event(event));
    if (name)
        return;
    fail_run(bench, bench->run, cu_fault_of_event(event));
    advance(bench);
}

static void take_done(CuBench *bench, json_t *event G_GNUC_UNUSED) {
    advance(bench);
}

static void take_event(CuBench *bench, json_t *event) {
    static const struct {
        const char *name;
        void (*take)(CuBench *, json_t *);
    } handlers[] = {{"gpu", take_gpu},       {"begin", take_begin}, {"libraries", take_libraries},
                    {"result", take_result}, {"tick", take_tick},   {"fault", take_fault},
                    {"done", take_done}};
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (g_strcmp0(cu_json_get_text(event, "event"), handlers[i].name) == 0)
            handlers[i].take(bench, event);
}

/* A crash or a hang within one case costs only that case. END is consumed. */
static void take_end(CuBench *bench, CuFault *end) {
    CuResult *culprit = cu_run_find(bench->run, bench->begun);
    if (culprit)
        fail_result(bench, bench->run, culprit, end);
    else
        fail_run(bench, bench->run, end);
    advance(bench);
}

static bool has_only_faults(const CuRun *run) {
    CU_EACH (const CuResult *, result, run->results)
        if (!result->fault)
            return false;
    return true;
}

void cu_bench_step(CuBench *bench) {
    g_autoptr(json_t) events = json_array();
    CuFault *end = bench->run ? cu_child_step(&bench->child, events) : NULL;
    if (end)
        take_end(bench, end);
    for (size_t i = 0; i < json_array_size(events) && bench->run; i++)
        take_event(bench, json_array_get(events, i));
    if (bench->run && bench->request.live && has_only_faults(bench->run))
        cu_bench_stop(bench);
}

void cu_bench_wait(CuBench *bench) {
    poll(&(struct pollfd){cu_child_fd(&bench->child), POLLIN, 0}, 1, CU_CHILD_STEP_MS);
    cu_bench_step(bench);
}

void cu_bench_select(CuBench *bench, const CuCaseSet *selection) {
    bench->request.selection = *selection;
    cu_run_select(bench->run, selection);
    send_orders(bench);
}

void cu_bench_pause(CuBench *bench, bool paused) {
    bench->paused = paused;
    send_orders(bench);
}

bool cu_bench_has_fault(const CuBench *bench) {
    CU_EACH (const CuRun *, run, bench->runs)
        CU_EACH (const CuResult *, result, run->results)
            if (result->fault || run->fault)
                return true;
    return false;
}

json_t *cu_bench_json(const CuBench *bench) {
    json_t *results = json_array();
    json_t *runs = json_array();
    CU_EACH (const CuRun *, run, bench->runs) {
        json_array_append_new(runs, cu_run_json(run));
        CU_EACH (const CuResult *, result, run->results)
            json_array_append_new(results, cu_result_json(run, result));
    }
    return json_pack("{so so so}", "results", results, "runs", runs, "race", cu_race_json(bench->runs));
}

CuRun *cu_bench_default(const CuContext *context, const CuToolkit *toolkit, GError **error) {
    g_autoptr(CuDriver) driver = cu_driver_load(context);
    g_autoptr(GPtrArray) toolkits = g_ptr_array_new();
    g_ptr_array_add(toolkits, (CuToolkit *)toolkit);
    g_autoptr(CuBench) bench = cu_bench_start(
        context, driver, toolkits, &(CuBenchRequest){.selection = cu_case_set_default(), .asks_busy = true});
    while (bench->run)
        cu_bench_wait(bench);
    cu_children_wait();
    const CuRun *run = bench->runs->pdata[0];
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result))
            return g_ptr_array_steal_index(bench->runs, 0);
    const CuFault *fault = ((const CuResult *)run->results->pdata[0])->fault;
    cu_error_set(error, "%s. %s", fault->cause, fault->fix);
    return NULL;
}
