/* Measures the cases that the parent asks for, once or without end. */
#include "core/base/files.h"
#include "core/base/job.h"
#include "core/base/text.h"
#include "gpu/worker/serve.h"
#include "gpu/worker/task.h"
#include "gpu/worker/telemetry.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MIB = 1024 * 1024,
    USUAL_BUFFER_BYTES = 1024 * MIB,
    LEAST_BUFFER_BYTES = MIB,
    LEAST_CACHES_IN_BUFFER = 4,
    /* Three for the ceilings, five for an FFT with its workspaces, and one to spare. */
    BUFFERS_ONCE = 9,
    /* And the other two workloads, which stay ready too. */
    BUFFERS_LIVE = 13,
    RESULT_SAMPLES = 21,
    MOST_RESULT_MS = 400,
    /* Matrix products reach the power limit after about 40 ms, and a figure from across that moment is noisy.
     */
    PRODUCT_MS = 30,
    LEAST_PRODUCT_SAMPLES = 5,
    TICK_MS = 175,
    /* A burn-in spends most of its time on matrix products, which draw the most power. */
    BURN_PRODUCT_MS = 400,
    BURN_OTHER_MS = 40,
};

static const CuTaskKind *const workload_kinds[] = {
    [CU_WORKLOAD_RAND] = &cu_task_rand,   [CU_WORKLOAD_FFT] = &cu_task_fft,
    [CU_WORKLOAD_SPMV] = &cu_task_sparse, [CU_WORKLOAD_SPMM] = &cu_task_sparse,
    [CU_WORKLOAD_GEMM] = &cu_task_gemm,   [CU_WORKLOAD_TRANSFER] = &cu_task_transfer};
static const CuTaskKind *const ceiling_kinds[] = {
    [CU_CEILING_COPY] = &cu_task_copy, [CU_CEILING_FILL] = &cu_task_fill};

typedef struct {
    const json_t *paths;
    bool live;
    bool burns;
    bool watches;
    bool shared; /* another program has been seen on the GPU */
    unsigned most_own_workers;
    CuDevice device;
    CuSensor sensor; /* without a handle until it is needed */
    size_t buffer_bytes;
    CuTask *ceilings[CU_CEILING_COUNT]; /* made when a case first needs one */
    CuFigure ceiling_figures[CU_CEILING_NONE + 1];
    GPtrArray *tasks; /* the live ones */
} Session;

static void clear_session(Session *session) {
    g_ptr_array_set_size(session->tasks, 0);
    for (CuCeiling ceiling = 0; ceiling < CU_CEILING_COUNT; ceiling++)
        g_clear_pointer(&session->ceilings[ceiling], cu_task_free);
}

/* Halved until all fit, so that a little more or less free memory gives the same size and comparable runs. */
static bool size_buffers(Session *session, const CuDevice *device, GError **error) {
    size_t available = 0;
    size_t total = 0;
    if (!CU_CALL(error, cudaMemGetInfo, &available, &total))
        return false;
    const size_t buffers = session->live ? BUFFERS_LIVE : BUFFERS_ONCE;
    const size_t least = MAX((size_t)device->cache_bytes * LEAST_CACHES_IN_BUFFER, LEAST_BUFFER_BYTES);
    size_t bytes = USUAL_BUFFER_BYTES;
    while (bytes * buffers > available && bytes / 2 >= least)
        bytes /= 2;
    session->buffer_bytes = bytes;
    if (bytes * buffers <= available)
        return true;
    return cu_gpu_fail(error, CU_CODE_OUT_OF_MEMORY,
                       "the GPU has %zu MiB free of %zu, and buffers well beyond its cache need %zu",
                       available / MIB, total / MIB, bytes * buffers / MIB);
}

static bool open_runtime(const Session *session, int index, GError **error) {
    /* A live worker sleeps while it waits for the GPU, or it would keep a core spinning. */
    return cu_library_open(CU_LIBRARY_RUNTIME, session->paths, error) &&
           CU_CALL(error, cudaSetDevice, index) &&
           (!session->live || CU_CALL(error, cudaSetDeviceFlags, cudaDeviceScheduleBlockingSync));
}

static CuSensor *need_sensor(Session *session) {
    if (!session->sensor.handle)
        session->sensor = cu_telemetry_open(session->paths, &session->device);
    return &session->sensor;
}

/* Called straight after a load, while the clocks and the link are still as they were under it. */
static void report_health(Session *session, bool with_errors) {
    if (!session->watches)
        return;
    CuSensor *sensor = need_sensor(session);
    cu_telemetry_read_load(sensor);
    cu_telemetry_read_link(sensor);
    if (with_errors)
        cu_telemetry_read_errors(sensor);
    cu_job_emit(json_pack("{ss so}", "event", "reading", "reading", cu_reading_json(&sensor->reading)));
}

/* Called after each timing and before its figure goes out, since a program can come at any time. */
static void report_company(Session *session) {
    if (session->shared || !cu_telemetry_is_shared(need_sensor(session), session->most_own_workers))
        return;
    session->shared = true;
    cu_job_emit(json_pack("{ss}", "event", "joined"));
}

static bool open_gpu(Session *session, const json_t *request, GError **error) {
    const int index = (int)json_integer_value(json_object_get(request, "gpu"));
    const int least_arch = (int)json_integer_value(json_object_get(request, "least_arch"));
    int count = 0;
    CuDevice device;
    if (!cu_devices_count(session->paths, &count, error))
        return false;
    if (index >= count)
        return cu_gpu_fail(error, CU_CODE_NO_SUCH_GPU, "there is no GPU %d: the last that is visible is %d",
                           index, count - 1);
    if (!cu_device_describe(index, &device, error))
        return false;
    if (device.arch < least_arch)
        return cu_gpu_fail(error, CU_CODE_ARCH_UNSUPPORTED,
                           "this toolkit needs sm_%d or later, and %s is sm_%d", least_arch, device.name,
                           device.arch);
    session->device = device;
    const bool busy =
        json_is_true(json_object_get(request, "asks_busy")) && cu_telemetry_is_busy(need_sensor(session));
    if (!open_runtime(session, index, error) || !size_buffers(session, &device, error))
        return false;
    /* A check of several GPUs brings a neighbour's worker here for its transfer. */
    session->most_own_workers = session->watches && count > 1 ? 2 : 1;
    session->shared = cu_telemetry_is_shared(need_sensor(session), session->most_own_workers);
    cu_job_emit(json_pack("{ss so ss sb sb sI}", "event", "gpu", "name", cu_json_text(device.name), "uuid",
                          device.uuid, "busy", busy, "shared", session->shared, "buffer_bytes",
                          (json_int_t)session->buffer_bytes));
    return true;
}

static bool measure_once(CuTask *task, CuFigure *figure, GError **error) {
    double milliseconds = (RESULT_SAMPLES + 1.5) * task->sample_ms;
    if (cu_case_is(task->which, CU_WORKLOAD_GEMM))
        milliseconds = MAX(PRODUCT_MS, (LEAST_PRODUCT_SAMPLES + 1.5) * task->sample_ms);
    return cu_task_measure(task, MIN(milliseconds, MOST_RESULT_MS), figure, error);
}

static bool need_ceiling(Session *session, CuCeiling ceiling, GError **error) {
    if (ceiling == CU_CEILING_NONE)
        return true;
    if (!session->ceilings[ceiling])
        session->ceilings[ceiling] =
            cu_task_new(ceiling_kinds[ceiling], &session->device, (CuCase){0}, session->buffer_bytes, error);
    CuFigure *figure = &session->ceiling_figures[ceiling];
    return session->ceilings[ceiling] &&
           (figure->median > 0 || measure_once(session->ceilings[ceiling], figure, error));
}

static json_t *figures_json(const Session *session, const CuTask *task, CuFigure figure) {
    const CuFigure ceiling = session->ceiling_figures[cu_case_facts(task->which)->ceiling];
    return json_pack("{ss sf ss ss so so so}", "case", cu_case_name(task->which).text, "operations_per_byte",
                     task->operations / task->bytes, "method", task->method, "check", task->check, "figure",
                     cu_figure_json(figure), "ceiling", cu_figure_json(ceiling), "bound",
                     cu_bound_json(task->bound));
}

/* The workers of one cuenv share the bus and the host's memory, so a transfer is timed while the others wait.
   What they lock is their parent's folder in /proc, which needs no cleaning up. */
static CuFd take_turn(CuCase which) {
    g_autofree char *parent = g_strdup_printf("/proc/%d", getppid());
    const CuFd lock = open(parent, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, cu_case_is(which, CU_WORKLOAD_TRANSFER) ? LOCK_EX : LOCK_SH);
    return lock;
}

static void add_link(Session *session, CuTask *task, CuFigure figure) {
    CuSensor *sensor = need_sensor(session);
    cu_telemetry_read_link(sensor);
    const CuBound link = {.link_generation = (guint)MAX(sensor->reading.values[CU_METRIC_LINK_GENERATION], 0),
                          .link_width = (guint)MAX(sensor->reading.values[CU_METRIC_LINK_WIDTH], 0)};
    if (cu_bound_rate(link, 0) <= 0)
        return;
    g_strlcat(task->method, ", ", sizeof task->method);
    g_strlcat(task->method, cu_bound_name(link, CU_CEILING_NONE).text, sizeof task->method);
    /* A faster copy went another way, such as NVLink. One between GPUs may do so at any rate. */
    if (task->which.choice[CU_KNOB_DIRECTION] != CU_DIRECTION_PEER && figure.median <= cu_bound_rate(link, 0))
        task->bound = link;
}

static bool measure_in_turn(Session *session, CuTask *task, CuFigure *figure, GError **error) {
    g_auto(CuFd) turn G_GNUC_UNUSED = take_turn(task->which);
    if (!need_ceiling(session, cu_case_facts(task->which)->ceiling, error) ||
        !measure_once(task, figure, error))
        return false;
    if (cu_case_is(task->which, CU_WORKLOAD_TRANSFER))
        add_link(session, task, *figure);
    return true;
}

static bool measure_case(Session *session, CuCase which, GError **error) {
    const CuTaskKind *kind = workload_kinds[which.choice[CU_KNOB_WORKLOAD]];
    if (!cu_library_open(kind->library, session->paths, error))
        return false;
    g_autoptr(CuTask) task = cu_task_new(kind, &session->device, which, session->buffer_bytes, error);
    CuFigure figure;
    cu_job_emit(json_pack("{ss so}", "event", "libraries", "libraries", cu_libraries_loaded()));
    if (!task || !measure_in_turn(session, task, &figure, error))
        return false;
    report_company(session);
    cu_job_emit(json_pack("{ss so}", "event", "result", "figures", figures_json(session, task, figure)));
    /* In a burn-in of several GPUs, transfers would only measure each other. */
    if (session->live && !(session->burns && cu_case_is(which, CU_WORKLOAD_TRANSFER)))
        g_ptr_array_add(session->tasks, g_steal_pointer(&task));
    return true;
}

static bool is_listed(const json_t *names, const CuTask *task) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_strcmp0(json_string_value(json_array_get(names, i)), cu_case_name(task->which).text) == 0)
            return true;
    return false;
}

static bool is_ready(const Session *session, CuCase which) {
    CU_EACH (const CuTask *, task, session->tasks)
        if (memcmp(&task->which, &which, sizeof which) == 0)
            return true;
    return false;
}

/* Stops early when the parent has sent newer orders, so that a key held down does not queue work. */
static void take_cases(Session *session, const json_t *names) {
    for (guint i = session->tasks->len; i-- > 0;)
        if (!is_listed(names, session->tasks->pdata[i]))
            g_ptr_array_remove_index(session->tasks, i);
    for (size_t i = 0; i < json_array_size(names) && !cu_serve_wait(0); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        g_autoptr(GError) error = NULL;
        CuCase which;
        if (!cu_case_parse(name, &which) || is_ready(session, which))
            continue;
        cu_job_emit(json_pack("{ss ss}", "event", "begin", "case", name));
        if (!measure_case(session, which, &error))
            cu_job_emit(cu_gpu_error_event(error, name));
        report_health(session, i + 1 == json_array_size(names));
    }
}

/* The tasks take turns, so that each has the whole GPU while it is timed. */
static bool tick(Session *session, GError **error) {
    const double share = (double)TICK_MS / (session->tasks->len + CU_CEILING_COUNT);
    g_autoptr(json_t) figures = json_array();
    for (CuCeiling ceiling = 0; ceiling < CU_CEILING_COUNT; ceiling++)
        if (session->ceilings[ceiling] &&
            !cu_task_measure(session->ceilings[ceiling], share, &session->ceiling_figures[ceiling], error))
            return false;
    CU_EACH (CuTask *, task, session->tasks) {
        CuFigure figure;
        if (!cu_task_measure(task, share, &figure, error))
            return false;
        json_array_append_new(figures, figures_json(session, task, figure));
    }
    cu_job_emit(json_pack("{ss sO}", "event", "tick", "figures", figures));
    return true;
}

static bool tick_until_orders(Session *session, GError **error) {
    for (gint64 rest = 0; !cu_serve_wait((int)MAX(rest, 0));) {
        const gint64 start = g_get_monotonic_time();
        if (!tick(session, error))
            return false;
        rest = TICK_MS - (g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
    }
    return true;
}

static bool burn_task(Session *session, CuTask *task, GError **error) {
    const double wanted_ms = cu_case_is(task->which, CU_WORKLOAD_GEMM) ? BURN_PRODUCT_MS : BURN_OTHER_MS;
    const gint64 end = g_get_monotonic_time() + (gint64)wanted_ms * G_TIME_SPAN_MILLISECOND;
    CuFigure figure;
    do {
        g_auto(CuFd) turn G_GNUC_UNUSED = take_turn(task->which);
        if (!cu_task_measure(task, wanted_ms, &figure, error))
            return false;
    } while (g_get_monotonic_time() < end);
    report_health(session, task == session->tasks->pdata[session->tasks->len - 1]);
    report_company(session);
    if (!task->kind->verify(task, error))
        return false;
    cu_job_emit(json_pack("{ss s[o]}", "event", "tick", "figures", figures_json(session, task, figure)));
    return true;
}

/* Without rest, and with a check after each turn. A case that fails is reported and dropped. */
static void burn_until_orders(Session *session) {
    for (guint turn = 0; session->tasks->len && !cu_serve_wait(0); turn++) {
        CuTask *task = session->tasks->pdata[turn % session->tasks->len];
        g_autoptr(GError) error = NULL;
        if (burn_task(session, task, &error))
            continue;
        report_health(session, true);
        cu_job_emit(cu_gpu_error_event(error, cu_case_name(task->which).text));
        g_ptr_array_remove(session->tasks, task);
    }
}

static bool follow_orders(Session *session, GError **error) {
    for (;;) {
        g_autoptr(json_t) orders = cu_job_receive();
        if (!orders)
            return true;
        if (json_is_true(json_object_get(orders, "paused")))
            continue;
        take_cases(session, json_object_get(orders, "cases"));
        if (session->burns)
            burn_until_orders(session);
        if (!session->live || session->burns)
            return true;
        if (!tick_until_orders(session, error))
            return false;
    }
}

bool cu_serve_measurements(const json_t *request, GError **error) {
    g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func((GDestroyNotify)cu_task_free);
    Session session = {.paths = json_object_get(request, "paths"),
                       .live = json_is_true(json_object_get(request, "live")),
                       .burns = json_is_true(json_object_get(request, "burns")),
                       .watches = json_is_true(json_object_get(request, "watches")),
                       .tasks = tasks};
    const bool served = open_gpu(&session, request, error) && follow_orders(&session, error);
    /* Freed before "done" goes out, because the next toolkit's worker sizes its buffers by the free memory.
     */
    clear_session(&session);
    if (served)
        cu_job_emit(json_pack("{ss}", "event", "done"));
    return served;
}
