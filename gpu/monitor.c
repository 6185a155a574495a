#include "gpu/monitor.h"

#include <poll.h>

static CuMonitor *start(const CuContext *context, const CuDriver *driver, bool users_only) {
    CuMonitor *monitor = g_new0(CuMonitor, 1);
    monitor->readings = g_array_new(FALSE, FALSE, sizeof(CuReading));
    monitor->fault = cu_worker_driver_fault(driver);
    if (!monitor->fault)
        monitor->fault = cu_worker_start(
            &monitor->worker, context, "read",
            json_pack("{so sb}", "paths", cu_worker_driver_paths(driver), "users_only", users_only));
    return monitor;
}

CuMonitor *cu_monitor_start(const CuContext *context, const CuDriver *driver) {
    return start(context, driver, false);
}

CuMonitor *cu_monitor_ask_users(const CuContext *context, const CuDriver *driver) {
    return start(context, driver, true);
}

void cu_monitor_free(CuMonitor *monitor) {
    cu_worker_dismiss(&monitor->worker);
    g_array_unref(monitor->readings);
    g_clear_pointer(&monitor->users, g_array_unref);
    g_clear_pointer(&monitor->fault, cu_finding_unref);
    g_free(monitor);
}

static void take_readings(CuMonitor *monitor, const json_t *gpus) {
    g_array_set_size(monitor->readings, (guint)json_array_size(gpus));
    for (guint i = 0; i < monitor->readings->len; i++)
        g_array_index(monitor->readings, CuReading, i) = cu_reading_of_json(json_array_get(gpus, i));
}

static void take_users(CuMonitor *monitor, const json_t *users) {
    g_clear_pointer(&monitor->users, g_array_unref);
    monitor->users = g_array_new(FALSE, FALSE, sizeof(CuGpuUser));
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *object = json_array_get(users, i);
        const char *bus = cu_json_get_text(object, "bus");
        CuGpuUser user = {.pid = (int)json_integer_value(json_object_get(object, "pid")),
                          .bytes = json_integer_value(json_object_get(object, "bytes")),
                          .load = (int)json_integer_value(json_object_get(object, "load"))};
        g_strlcpy(user.bus, bus ? bus : "", sizeof user.bus);
        g_array_append_val(monitor->users, user);
    }
}

void cu_monitor_step(CuMonitor *monitor) {
    if (monitor->fault)
        return;
    g_autoptr(json_t) events = json_array();
    monitor->fault = cu_worker_step(&monitor->worker, events);
    for (size_t i = 0; i < json_array_size(events) && !monitor->fault; i++) {
        const json_t *event = json_array_get(events, i);
        if (json_object_get(event, "users"))
            take_users(monitor, json_object_get(event, "users"));
        if (json_object_get(event, "gpus"))
            take_readings(monitor, json_object_get(event, "gpus"));
        else if (json_object_get(event, "cause"))
            monitor->fault = cu_gpu_finding_of_event(event);
    }
    if (monitor->fault)
        cu_worker_dismiss(&monitor->worker);
}

void cu_monitor_wait(CuMonitor *monitor) {
    while (!monitor->fault && !monitor->users) {
        poll(&(struct pollfd){cu_worker_fd(&monitor->worker), POLLIN, 0}, 1, CU_WORKER_STEP_MS);
        cu_monitor_step(monitor);
    }
    if (monitor->worker.job)
        cu_job_abandon(g_steal_pointer(&monitor->worker.job));
}

CuReading cu_monitor_reading(const CuMonitor *monitor, guint gpu) {
    if (gpu < monitor->readings->len && !monitor->fault)
        return g_array_index(monitor->readings, CuReading, gpu);
    return cu_reading_unknown();
}
