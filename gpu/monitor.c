#include "gpu/monitor.h"

CuMonitor *cu_monitor_start(const CuContext *context, const CuDriver *driver) {
    CuMonitor *monitor = g_new0(CuMonitor, 1);
    monitor->readings = g_array_new(FALSE, FALSE, sizeof(CuReading));
    monitor->fault = cu_child_driver_fault(driver);
    if (!monitor->fault)
        monitor->fault = cu_child_start(&monitor->child, context, "read",
                                        json_pack("{so}", "paths", cu_child_driver_paths(driver)));
    return monitor;
}

void cu_monitor_free(CuMonitor *monitor) {
    cu_child_dismiss(&monitor->child);
    g_array_unref(monitor->readings);
    g_clear_pointer(&monitor->fault, cu_fault_free);
    g_free(monitor);
}

static void take_readings(CuMonitor *monitor, const json_t *gpus) {
    g_array_set_size(monitor->readings, (guint)json_array_size(gpus));
    for (guint i = 0; i < monitor->readings->len; i++)
        g_array_index(monitor->readings, CuReading, i) = cu_reading_of_json(json_array_get(gpus, i));
}

void cu_monitor_step(CuMonitor *monitor) {
    if (monitor->fault)
        return;
    g_autoptr(json_t) events = json_array();
    monitor->fault = cu_child_step(&monitor->child, events);
    for (size_t i = 0; i < json_array_size(events) && !monitor->fault; i++) {
        const json_t *event = json_array_get(events, i);
        if (json_object_get(event, "gpus"))
            take_readings(monitor, json_object_get(event, "gpus"));
        else if (json_object_get(event, "cause"))
            monitor->fault = cu_fault_of_event(event);
    }
    if (monitor->fault)
        cu_child_dismiss(&monitor->child);
}

CuReading cu_monitor_reading(const CuMonitor *monitor, guint gpu) {
    return gpu < monitor->readings->len && !monitor->fault ? g_array_index(monitor->readings, CuReading, gpu)
                                                           : cu_reading_unknown();
}
