#include "core/toolkit/driver_query.h"

#include "core/base/files.h"
#include "core/base/job.h"
#include "core/base/text.h"

#include <poll.h>
#include <time.h>

enum { TIME_LIMIT_MS = 3000, RETRY_SECONDS = 600, ANSWER_BYTES = 64 * 1024, BOOT_ID_BYTES = 64 };

/* An answer is {"key", "asked_at", "complete", "cuda": 12060, "gpus": [{"name", "bus", "arch"}]}. */
static void take_event(json_t *event, void *answer) {
    if (json_object_get(event, "cuda"))
        json_object_set(answer, "cuda", json_object_get(event, "cuda"));
    if (json_object_get(event, "arch"))
        json_array_append(json_object_get(answer, "gpus"), event);
}

/* False if the worker ran out of time. */
static bool read_events(CuJob *job, json_t *answer) {
    const gint64 deadline = g_get_monotonic_time() / 1000 + TIME_LIMIT_MS;
    struct pollfd events = {.fd = cu_job_fd(job), .events = POLLIN};
    for (gint64 left = 0; (left = deadline - g_get_monotonic_time() / 1000) > 0;)
        if (poll(&events, 1, (int)left) > 0 && !cu_job_read(job, take_event, answer))
            return true;
    return false;
}

static json_t *ask_worker(const CuContext *context, const char *library, const char *key) {
    json_t *answer = json_pack("{ss sI s[]}", "key", key, "asked_at", (json_int_t)time(NULL), "gpus");
    g_autoptr(CuJob) job =
        cu_job_start(context, "cuenv-gpu", (const char *[]){"driver", library, NULL}, NULL);
    if (job && read_events(job, answer))
        json_object_set_new(answer, "complete", json_boolean(cu_job_finish(job, NULL)));
    else if (job)
        cu_job_abandon(g_steal_pointer(&job));
    return answer;
}

/* Changes with each boot, and with all else that could change the answer. */
static char *make_key(const CuContext *context, const char *library, const GPtrArray *gpus) {
    struct stat status;
    g_autofree char *boot_file = cu_context_system_path(context, "/proc/sys/kernel/random/boot_id");
    g_autofree char *boot = cu_file_read_head(boot_file, BOOT_ID_BYTES);
    g_autofree char *stamp = cu_file_stamp(library, &status);
    g_autoptr(GString) facts = g_string_new(boot);
    g_string_append(facts, stamp ? stamp : "");
    CU_EACH (const CuGpu *, gpu, gpus)
        g_string_append(facts, gpu->bus);
    return cu_text_digest(facts->str);
}

/* A driver that failed may only have been slow to start, so it is asked again after a while. */
static bool is_current(const json_t *answer, const char *key) {
    const json_int_t age = time(NULL) - json_integer_value(json_object_get(answer, "asked_at"));
    return g_strcmp0(cu_json_get_text(answer, "key"), key) == 0 &&
           (json_is_true(json_object_get(answer, "complete")) || age < RETRY_SECONDS);
}

static json_t *load_answer(const CuContext *context, const char *library, const GPtrArray *gpus) {
    /* Machines that share a home folder each have their own file. */
    g_autofree char *place = g_strconcat(g_get_host_name(), library, NULL);
    g_autofree char *name = cu_text_digest(place);
    g_autofree char *folder = cu_path(context->cache_dir, "driver-1");
    g_autofree char *path = cu_path(folder, name);
    g_autofree char *key = make_key(context, library, gpus);
    g_autoptr(json_t) kept = cu_json_load(path, ANSWER_BYTES, NULL);
    if (is_current(kept, key))
        return g_steal_pointer(&kept);
    json_t *answer = ask_worker(context, library, key);
    g_autofree char *text = json_dumps(answer, JSON_COMPACT);
    if (cu_folder_make(folder, NULL))
        cu_file_write(path, text, NULL);
    return answer;
}

static guint arch_of(const json_t *reported_gpu) {
    return (guint)json_integer_value(json_object_get(reported_gpu, "arch"));
}

static guint find_arch(const json_t *reported, const char *bus) {
    for (size_t i = 0; i < json_array_size(reported); i++) {
        const char *reported_bus = cu_json_get_text(json_array_get(reported, i), "bus");
        if (reported_bus && g_ascii_strcasecmp(reported_bus, bus) == 0)
            return arch_of(json_array_get(reported, i));
    }
    return 0;
}

static void add_gpus(GPtrArray *gpus, const json_t *reported) {
    for (size_t i = 0; i < json_array_size(reported); i++) {
        const json_t *fields = json_array_get(reported, i);
        CuGpu *gpu = g_new(CuGpu, 1);
        *gpu = (CuGpu){g_strdup(cu_json_get_text(fields, "name")), g_strdup(cu_json_get_text(fields, "bus")),
                       arch_of(fields)};
        g_ptr_array_add(gpus, gpu);
    }
}

CuVersion cu_driver_query(const CuContext *context, const char *library, GPtrArray *gpus) {
    g_autoptr(json_t) answer = load_answer(context, library, gpus);
    const json_int_t cuda = json_integer_value(json_object_get(answer, "cuda"));
    const json_t *reported = json_object_get(answer, "gpus");
    CU_EACH (CuGpu *, gpu, gpus)
        if (!gpu->arch)
            gpu->arch = find_arch(reported, gpu->bus);
    if (gpus->len == 0)
        add_gpus(gpus, reported);
    return cuda > 0 ? cu_version_from_cuda((guint)cuda) : (CuVersion){0};
}
