#include "gpu/kept_results.h"

#include "core/base/files.h"
#include "core/base/text.h"

enum { FORMAT_VERSION = 1, MOST_FILE_BYTES = 64 * 1024 * 1024 };
#define FOLDER "bench"

/* Records that agree in the first are comparable. Those that agree in the second too are of one set-up. */
static const char *const subject_keys[] = {"case", "gpu", "buffer_bytes", NULL};
static const char *const setup_keys[] = {"toolkit", "library_version", "driver", NULL};
static const char *const library_keys[] = {"library_version", NULL};

static char *path_of(const CuContext *context, const char *gpu_uuid, const char *suffix) {
    return g_strconcat(context->data_dir, "/" FOLDER "/", gpu_uuid, suffix, NULL);
}

static bool is_record(const json_t *record) {
    return cu_json_get_text(record, "case") && cu_figure_of_json(record).median > 0;
}

static json_t *load_file(const char *path, GError **error) {
    g_autoptr(json_t) document = cu_json_load(path, MOST_FILE_BYTES, error);
    if (!document)
        return NULL;
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    json_t *records = json_object_get(document, "results");
    bool understood = version == FORMAT_VERSION && json_is_array(records);
    for (size_t i = 0; understood && i < json_array_size(records); i++)
        understood = is_record(json_array_get(records, i));
    if (version > FORMAT_VERSION)
        cu_error_set(error, "%s is in format %lld, from a newer cuenv, and this one reads format %d", path,
                     (long long)version, FORMAT_VERSION);
    else if (!understood)
        cu_error_set(error, "%s does not hold kept results; delete it to start anew", path);
    return understood ? json_incref(records) : NULL;
}

static json_t *load_records(const CuContext *context, const char *gpu_uuid, GError **error) {
    g_autofree char *path = path_of(context, gpu_uuid, ".json");
    return cu_is_present(path) ? load_file(path, error) : json_array();
}

static void free_kept(void *data) {
    json_decref(((CuKept *)data)->record);
    g_free(data);
}

static GPtrArray *read_records(const json_t *records) {
    GPtrArray *list = g_ptr_array_new_with_free_func(free_kept);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        const CuKept kept = {
            .record = json_incref(record),
            .figure = cu_figure_of_json(record),
            .tflop_per_s = json_number_value(json_object_get(record, "tflop_per_s")),
            .case_name = cu_json_get_text(record, "case"),
            .toolkit = cu_json_get_text(record, "toolkit"),
            .version = cu_json_get_text(record, "version"),
            .driver = cu_json_get_text(record, "driver"),
            .gpu = cu_json_get_text(record, "gpu"),
            .host = cu_json_get_text(record, "host"),
            .date = cu_json_get_text(record, "date"),
        };
        g_ptr_array_add(list, g_memdup2(&kept, sizeof kept));
    }
    return list;
}

GPtrArray *cu_kept_load(const CuContext *context, const char *gpu_uuid, GError **error) {
    g_autoptr(json_t) records = load_records(context, gpu_uuid, error);
    return records ? read_records(records) : NULL;
}

GPtrArray *cu_kept_load_all(const CuContext *context, GError **error) {
    g_autoptr(GPtrArray) paths = cu_folder_glob(context->data_dir, FOLDER "/*.json");
    g_autoptr(json_t) all = json_array();
    CU_EACH (const char *, path, paths) {
        g_autoptr(json_t) records = load_file(path, error);
        if (!records)
            return NULL;
        json_array_extend(all, records);
    }
    return read_records(all);
}

static json_t *make_record(const CuRun *run, const CuResult *result) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%F");
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    json_t *ceiling = workload->ceiling == CU_CEILING_NONE ? json_null() : json_real(result->ceiling.median);
    json_t *record = json_pack("{ss so so sI ss so ss? so ss sf sf so}", "case",
                               cu_case_name(result->which).text, "host", cu_json_text(g_get_host_name()),
                               "gpu", cu_json_text(run->gpu), "buffer_bytes", (json_int_t)run->buffer_bytes,
                               "toolkit", run->toolkit, "version", cu_json_version(run->version),
                               "library_version", cu_run_library(run, workload->library).version, "driver",
                               cu_json_text(run->driver), "date", date, "gb_per_s", result->figure.median,
                               "spread_percent", result->figure.spread, "ceiling_gb_per_s", ceiling);
    if (cu_case_is(result->which, CU_WORKLOAD_GEMM))
        json_object_set_new(record, workload->unit_key, json_real(cu_result_rate(result)));
    return record;
}

static bool agree(const json_t *left, const json_t *right, const char *const *keys) {
    for (; *keys; keys++)
        if (!json_equal(json_object_get(left, *keys), json_object_get(right, *keys)))
            return false;
    return true;
}

const CuKept *cu_kept_best(const GPtrArray *kept, const CuRun *run, const CuResult *result,
                           bool same_library) {
    g_autoptr(json_t) ours = make_record(run, result);
    const CuKept *best = NULL;
    CU_EACH (const CuKept *, each, kept)
        if (agree(each->record, ours, subject_keys) &&
            (!same_library || agree(each->record, ours, library_keys)) &&
            (!best || each->figure.median > best->figure.median))
            best = each;
    return best;
}

/* False if its set-up already has a record that is as good. */
static bool merge(json_t *records, json_t *ours) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (agree(record, ours, subject_keys) && agree(record, ours, setup_keys))
            return cu_figure_of_json(ours).median > cu_figure_of_json(record).median &&
                   json_array_set(records, i, ours) == 0;
    }
    return json_array_append(records, ours) == 0;
}

bool cu_kept_add(const CuContext *context, const CuRun *run, const CuResult *result, GError **error) {
    g_autofree char *folder = cu_path(context->data_dir, FOLDER);
    g_autofree char *lock_path = path_of(context, run->gpu_uuid, ".lock");
    g_auto(CuFd) lock = cu_folder_make(folder, error) ? cu_file_lock(lock_path, error) : -1;
    g_autoptr(json_t) records = lock >= 0 ? load_records(context, run->gpu_uuid, error) : NULL;
    g_autoptr(json_t) ours = make_record(run, result);
    if (!records || !merge(records, ours))
        return records != NULL;
    g_autoptr(json_t) document = json_pack("{si sO}", "version", FORMAT_VERSION, "results", records);
    g_autofree char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    g_autofree char *path = path_of(context, run->gpu_uuid, ".json");
    return cu_file_write(path, text, error);
}
