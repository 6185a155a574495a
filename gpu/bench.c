#include "gpu/bench.h"

#include "core/base/text.h"
#include "core/facts/releases.h"
#include "gpu/kept_results.h"

#include <poll.h>

enum { OLDEST_MAJOR = 11 };

static void notify(const CuBench *bench, const CuRun *run, const CuResult *result) {
    if (bench->request.listener)
        bench->request.listener(run, result, bench->request.data);
}

/* FAULT is consumed. */
static void fail_result(const CuBench *bench, const CuRun *run, CuResult *result, CuFinding *fault) {
    g_clear_pointer(&result->fault, cu_finding_unref);
    result->fault = fault;
    result->figure = result->ceiling = (CuFigure){0};
    notify(bench, run, result);
}

/* FAULT is consumed. A live figure goes too, since it is no longer true. */
static void fail_run(const CuBench *bench, CuRun *run, CuFinding *fault) {
    run->fault = fault;
    notify(bench, run, NULL);
    CU_EACH (CuResult *, result, run->results)
        if (!result->fault && (bench->request.live || !cu_result_has_figure(result)))
            fail_result(bench, run, result, cu_finding_ref(fault));
}

static CuFinding *missing_library(const CuRun *run, CuComponentId id) {
    const CuComponent *component = cu_component(id);
    if (json_object_get(run->paths, component->name))
        return NULL;
    CuFinding *fault =
        cu_gpu_finding_new(CU_CODE_LIBRARY_NOT_FOUND, "%s has no lib%s.so", run->title, component->library);
    const CuVersionText series = cu_version_text(cu_version_series(run->version));
    const char *const components[] = {component->offer, NULL};
    /* Every install has the runtime. */
    cu_finding_add_step(fault, (CuFixStep){CU_FIX_INSTALL, .spec = run->version.count ? series.text : "auto",
                                           .words = id == CU_CUDART ? NULL : components});
    return fault;
}

/* What is wrong already before a worker has started, or NULL. */
static CuFinding *fault_before_start(const CuRun *run, const CuDriver *driver) {
    CuFinding *fault = cu_worker_driver_fault(driver);
    if (fault)
        return fault;
    if (run->version.count && run->version.part[0] < OLDEST_MAJOR)
        return cu_gpu_finding_new(CU_CODE_TOOLKIT_TOO_OLD, "%s is older than CUDA %d", run->title,
                                  OLDEST_MAJOR);
    if (cu_driver_is_too_old(driver, run->version))
        return cu_gpu_finding_new(CU_CODE_DRIVER_TOO_OLD, "%s needs driver %u or later, and this is %s",
                                  run->title, cu_series_least_driver(run->version).part[0],
                                  driver->version_text ? driver->version_text : "an older one");
    return missing_library(run, CU_CUDART);
}

/* The names of the cases that the worker is to have. Those that lack their library get their fault. */
static json_t *cases_to_measure(const CuBench *bench) {
    json_t *names = json_array();
    CU_EACH (CuResult *, result, bench->run->results) {
        CuFinding *fault =
            result->fault ? NULL : missing_library(bench->run, cu_case_facts(result->which)->library);
        if (fault)
            fail_result(bench, bench->run, result, fault);
        if (!result->fault && (bench->request.live || !cu_result_has_figure(result)))
            json_array_append_new(names, json_string(cu_case_name(result->which).text));
    }
    return names;
}

static void send_orders(CuBench *bench) {
    bench->worker.resting = bench->paused;
    cu_job_send(bench->worker.job,
                json_pack("{so sb}", "cases", cases_to_measure(bench), "paused", bench->paused));
}

/* False if the run has nothing left for a worker. */
static bool start_worker(CuBench *bench) {
    CuRun *run = bench->run;
    g_autoptr(json_t) names = run->fault ? NULL : cases_to_measure(bench);
    if (json_array_size(names) == 0)
        return false;
    const CuSeries *series = cu_series_limits(run->version);
    guint lowest = 0;
    guint highest = 0;
    if (series)
        cu_series_arch_range(series, &lowest, &highest);
    CuFinding *fault = cu_worker_start(
        &bench->worker, bench->context, "measure",
        json_pack("{sO si si sb sb sb sb}", "paths", run->paths, "gpu", bench->request.gpu, "least_arch",
                  lowest, "live", bench->request.live, "burns", bench->request.burns, "watches",
                  bench->request.watches, "asks_busy", bench->request.asks_busy));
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
        CuFinding *fault = fault_before_start(run, driver);
        g_autoptr(json_t) paths = fault ? json_object() : cu_worker_driver_paths(driver);
        json_object_update(run->paths, paths);
        run->gpu_index = request->gpu;
        run->company = request->busy ? CU_DISTURBED_BUSY : CU_UNDISTURBED;
        cu_run_set_cases(run, &request->case_set);
        g_ptr_array_add(bench->runs, run);
        if (fault)
            fail_run(bench, run, fault);
    }
    advance(bench);
    return bench;
}

void cu_bench_stop(CuBench *bench) {
    cu_worker_dismiss(&bench->worker);
    g_clear_pointer(&bench->begun, g_free);
    bench->run = NULL;
}

void cu_bench_free(CuBench *bench) {
    cu_bench_stop(bench);
    g_ptr_array_unref(bench->runs);
    g_clear_pointer(&bench->kept, g_ptr_array_unref);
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
        if (json_is_true(json_object_get(event, "busy")))
            each->company = CU_DISTURBED_BUSY;
    if (!run->company && json_is_true(json_object_get(event, "shared")))
        run->company = CU_DISTURBED_SHARED;
    bench->request.asks_busy = false;
    if (is_keeping(bench) && !bench->kept)
        bench->kept = cu_kept_load(bench->context, run->gpu_uuid, &error);
    if (error)
        bench->keep_problem = g_strdup(error->message);
}

static void take_joined(CuBench *bench, json_t *event G_GNUC_UNUSED) {
    if (!bench->run->company)
        bench->run->company = CU_DISTURBED_JOINED;
}

static void take_begin(CuBench *bench, json_t *event) {
    g_free(bench->begun);
    bench->begun = g_strdup(cu_json_get_text(event, "case"));
}

static void take_libraries(CuBench *bench, json_t *event) {
    json_t *libraries = json_object_get(event, "libraries");
    g_ptr_array_set_size(bench->run->libraries, 0);
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        const json_t *object = json_array_get(libraries, i);
        const CuLoadedLibrary library = {g_strdup(cu_json_get_text(object, "name")),
                                         g_strdup(cu_json_get_text(object, "path")),
                                         g_strdup(cu_json_get_text(object, "version"))};
        g_ptr_array_add(bench->run->libraries, g_memdup2(&library, sizeof library));
    }
}

/* Gives the result, or NULL if its case is no longer wanted. */
static CuResult *set_figures(const CuBench *bench, const json_t *figures) {
    CuResult *result = cu_run_find(bench->run, cu_json_get_text(figures, "case"));
    if (!result || result->fault)
        return NULL;
    result->operations_per_byte = json_number_value(json_object_get(figures, "operations_per_byte"));
    g_strlcpy(result->method, cu_json_get_text(figures, "method"), sizeof result->method);
    g_strlcpy(result->check, cu_json_get_text(figures, "check"), sizeof result->check);
    result->figure = cu_figure_of_json(json_object_get(figures, "figure"));
    result->ceiling = cu_figure_of_json(json_object_get(figures, "ceiling"));
    result->bound = cu_bound_of_json(json_object_get(figures, "bound"));
    return result;
}

static void take_result(CuBench *bench, json_t *event) {
    CuResult *result = set_figures(bench, json_object_get(event, "figures"));
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&bench->begun, g_free);
    if (!result)
        return;
    result->first = result->figure;
    result->checks++;
    /* A product's first figure is from before the power limit, which its later ones cannot match. */
    if (bench->request.burns && !cu_case_is(result->which, CU_WORKLOAD_GEMM))
        cu_result_note_turn(result);
    if (bench->kept)
        result->best = cu_kept_best(bench->kept, bench->run, result, bench->request.watches);
    notify(bench, bench->run, result);
    if (is_keeping(bench) && !cu_run_disturbance(bench->run) &&
        !cu_kept_add(bench->context, bench->run, result, &error))
        bench->keep_problem = g_strdup(error->message);
}

static void take_tick(CuBench *bench, json_t *event) {
    const json_t *list = json_object_get(event, "figures");
    for (size_t i = 0; !bench->paused && i < json_array_size(list); i++) {
        CuResult *result = set_figures(bench, json_array_get(list, i));
        if (!result)
            continue;
        result->checks += bench->request.burns;
        if (bench->request.burns)
            cu_result_note_turn(result);
        notify(bench, bench->run, result);
    }
}

static void take_fault(CuBench *bench, json_t *event) {
    const char *name = cu_json_get_text(event, "case");
    CuResult *result = cu_run_find(bench->run, name);
    g_clear_pointer(&bench->begun, g_free);
    if (result)
        fail_result(bench, bench->run, result, cu_gpu_finding_of_event(event));
    if (name)
        return;
    fail_run(bench, bench->run, cu_gpu_finding_of_event(event));
    advance(bench);
}

static void take_reading(CuBench *bench, json_t *event) {
    const CuReading reading = cu_reading_of_json(json_object_get(event, "reading"));
    cu_reading_accumulate(&bench->run->reading, &reading);
}

static void take_done(CuBench *bench, json_t *event G_GNUC_UNUSED) {
    advance(bench);
}

static void take_event(CuBench *bench, json_t *event) {
    static const struct {
        const char *name;
        void (*take)(CuBench *, json_t *);
    } handlers[] = {{"gpu", take_gpu},         {"begin", take_begin},   {"libraries", take_libraries},
                    {"result", take_result},   {"tick", take_tick},     {"fault", take_fault},
                    {"reading", take_reading}, {"joined", take_joined}, {"done", take_done}};
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (g_strcmp0(cu_json_get_text(event, "event"), handlers[i].name) == 0)
            handlers[i].take(bench, event);
}

/* A crash or a hang within one case costs only that case. END is consumed. */
static void take_end(CuBench *bench, CuFinding *end) {
    CuResult *culprit = cu_run_find(bench->run, bench->begun);
    if (culprit)
        fail_result(bench, bench->run, culprit, end);
    else
        fail_run(bench, bench->run, end);
    advance(bench);
}

void cu_bench_step(CuBench *bench) {
    g_autoptr(json_t) events = json_array();
    CuFinding *end = bench->run ? cu_worker_step(&bench->worker, events) : NULL;
    if (end)
        take_end(bench, end);
    for (size_t i = 0; i < json_array_size(events) && bench->run; i++)
        take_event(bench, json_array_get(events, i));
    if (bench->run && bench->request.live && cu_run_has_only_faults(bench->run))
        cu_bench_stop(bench);
}

void cu_bench_wait(CuBench *bench) {
    poll(&(struct pollfd){cu_worker_fd(&bench->worker), POLLIN, 0}, 1, CU_WORKER_STEP_MS);
    cu_bench_step(bench);
}

void cu_bench_set_cases(CuBench *bench, const CuCaseSet *case_set) {
    bench->request.case_set = *case_set;
    cu_run_set_cases(bench->run, case_set);
    send_orders(bench);
}

void cu_bench_pause(CuBench *bench, bool paused) {
    bench->paused = paused;
    send_orders(bench);
}

bool cu_bench_has_fault(const CuBench *bench) {
    CU_EACH (const CuRun *, run, bench->runs)
        CU_EACH (const CuResult *, result, run->results)
            if (run->fault || cu_run_has_only_faults(run) || (result->fault && !cu_result_is_skipped(result)))
                return true;
    return false;
}

const CuToolkit *cu_bench_usual_toolkit(const CuMachine *machine) {
    if (machine->active)
        return machine->active;
    if (machine->selected)
        return machine->selected;
    /* Code that only the current folder leads to is not loaded unless the user chooses it. */
    CU_EACH (const CuToolkit *, toolkit, machine->inventory->toolkits)
        if (toolkit->trust != CU_TRUST_LOCAL)
            return toolkit;
    return NULL;
}
