/* Reads every GPU and its users, and puts no load on any. */
#include "core/base/job.h"
#include "gpu/worker/serve.h"
#include "gpu/worker/telemetry.h"

enum { READING_MS = 1000, READINGS_BETWEEN_USERS = 2, READINGS_BETWEEN_ERRORS = 30 };

static CuSensor *sensor_at(const GArray *sensors, guint index) {
    return &g_array_index(sensors, CuSensor, index);
}

static bool has_lost_gpu(const GArray *sensors) {
    for (guint i = 0; i < sensors->len; i++)
        if (sensor_at(sensors, i)->reading.lost)
            return true;
    return false;
}

/* The GPUs that CUDA shows, in its order, and then those of ALL that were lost before it could count them. */
static GArray *open_visible(const json_t *paths, GArray *all, GError **error) {
    g_autoptr(GError) refusal = NULL;
    int count = 0;
    if (!cu_devices_count(paths, &count, &refusal)) {
        /* One lost GPU can keep CUDA from starting, while NVML still reads the others. */
        if (has_lost_gpu(all) && refusal->code != CU_CODE_GPU_HIDDEN)
            return g_array_ref(all);
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    GArray *sensors = g_array_new(FALSE, FALSE, sizeof(CuSensor));
    for (int i = 0; i < count; i++) {
        CuDevice device;
        CuSensor sensor = {NULL, cu_reading_unknown()};
        if (cu_device_describe(i, &device, NULL))
            sensor = cu_telemetry_open(paths, &device);
        else
            sensor.reading.lost = true;
        g_array_append_val(sensors, sensor);
    }
    const bool shows_loss = has_lost_gpu(sensors) || g_getenv("CUDA_VISIBLE_DEVICES");
    for (guint i = 0; i < all->len && !shows_loss; i++)
        if (sensor_at(all, i)->reading.lost)
            g_array_append_vals(sensors, sensor_at(all, i), 1);
    return sensors;
}

static json_t *list_users(const GArray *sensors) {
    json_t *users = json_array();
    for (guint i = 0; i < sensors->len; i++)
        cu_telemetry_list_users(sensor_at(sensors, i), users);
    return users;
}

/* USERS is consumed, and may be NULL. */
static void emit_readings(const GArray *sensors, json_t *users) {
    json_t *readings = json_array();
    for (guint i = 0; i < sensors->len; i++)
        json_array_append_new(readings, cu_reading_json(&sensor_at(sensors, i)->reading));
    cu_job_emit(json_pack("{ss so so*}", "event", "readings", "gpus", readings, "users", users));
}

bool cu_serve_readings(const json_t *request, GError **error) {
    const json_t *paths = json_object_get(request, "paths");
    g_autoptr(GArray) all = cu_telemetry_open_all(paths);
    if (json_is_true(json_object_get(request, "users_only"))) {
        emit_readings(all, list_users(all));
        return true;
    }
    g_autoptr(GArray) sensors = open_visible(paths, all, error);
    if (!sensors)
        return false;
    guint round = 0;
    do {
        const bool lists_users = round % READINGS_BETWEEN_USERS == 0;
        for (guint i = 0; i < sensors->len; i++) {
            cu_telemetry_read_load(sensor_at(sensors, i));
            if (lists_users)
                cu_telemetry_read_link(sensor_at(sensors, i));
            if (round % READINGS_BETWEEN_ERRORS == 0)
                cu_telemetry_read_errors(sensor_at(sensors, i));
        }
        emit_readings(sensors, lists_users ? list_users(all) : NULL);
        round++;
    } while (!cu_serve_wait(READING_MS));
    return true;
}
