#include "gpu/worker/telemetry.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, MILLIWATTS = 1000, MOST_USERS = 1024, LOAD_SECONDS = 2 };

static bool start_nvml(const json_t *paths) {
    return cu_library_open(CU_LIBRARY_NVML, paths, NULL) && cu_abi.nvmlInit_v2() == 0;
}

/* Asked for the handle of a GPU that has fallen off the bus, drivers give either status. */
static void take_handle(CuSensor *sensor, int status) {
    sensor->reading.lost = status == NVML_ERROR_GPU_IS_LOST || status == NVML_ERROR_UNKNOWN;
    if (status != 0)
        sensor->handle = NULL;
}

CuSensor cu_telemetry_open(const json_t *paths, const CuDevice *device) {
    CuSensor sensor = {NULL, cu_reading_unknown()};
    g_strlcpy(sensor.reading.name, device->name, sizeof sensor.reading.name);
    g_strlcpy(sensor.reading.bus, device->bus, sizeof sensor.reading.bus);
    /* By its bus, because NVML numbers the GPUs in another order and ignores CUDA_VISIBLE_DEVICES. */
    if (start_nvml(paths))
        take_handle(&sensor, cu_abi.nvmlDeviceGetHandleByPciBusId_v2(device->bus, &sensor.handle));
    return sensor;
}

GArray *cu_telemetry_open_all(const json_t *paths) {
    GArray *sensors = g_array_new(FALSE, FALSE, sizeof(CuSensor));
    unsigned count = 0;
    if (!start_nvml(paths) || cu_abi.nvmlDeviceGetCount_v2(&count) != 0)
        return sensors;
    for (unsigned i = 0; i < count; i++) {
        CuSensor sensor = {NULL, cu_reading_unknown()};
        CuAbiPci pci;
        take_handle(&sensor, cu_abi.nvmlDeviceGetHandleByIndex_v2(i, &sensor.handle));
        if (sensor.handle)
            cu_abi.nvmlDeviceGetName(sensor.handle, sensor.reading.name, sizeof sensor.reading.name);
        if (sensor.handle && cu_abi.nvmlDeviceGetPciInfo_v3(sensor.handle, &pci) == 0)
            g_strlcpy(sensor.reading.bus, pci.bus, sizeof pci.bus);
        g_array_append_val(sensors, sensor);
    }
    return sensors;
}

static double read_chosen(int (*ask)(void *, int, unsigned *), void *handle, int which) {
    unsigned value = 0;
    return ask(handle, which, &value) == 0 ? (double)value : -1;
}

static double read_number(int (*ask)(void *, unsigned *), void *handle) {
    unsigned value = 0;
    return ask(handle, &value) == 0 ? (double)value : -1;
}

static double read_utilisation(void *handle) {
    CuAbiUtilisation rates;
    return cu_abi.nvmlDeviceGetUtilizationRates(handle, &rates) == 0 ? (double)rates.gpu : -1;
}

void cu_telemetry_read_load(CuSensor *sensor) {
    void *handle = sensor->handle;
    double *values = sensor->reading.values;
    CuAbiMemory memory;
    unsigned long long reasons = 0;
    if (!handle)
        return;
    const int status = cu_abi.nvmlDeviceGetMemoryInfo(handle, &memory);
    sensor->reading.lost = status == NVML_ERROR_GPU_IS_LOST;
    values[CU_METRIC_MEMORY_USED] = status == 0 ? (double)memory.used / MIB : -1;
    values[CU_METRIC_MEMORY_TOTAL] = status == 0 ? (double)memory.total / MIB : -1;
    values[CU_METRIC_THROTTLE] =
        cu_abi.nvmlDeviceGetCurrentClocksThrottleReasons(handle, &reasons) == 0 ? (double)reasons : -1;
    values[CU_METRIC_UTILISATION] = read_utilisation(handle);
    values[CU_METRIC_TEMPERATURE] =
        read_chosen(cu_abi.nvmlDeviceGetTemperature, handle, NVML_TEMPERATURE_GPU);
    values[CU_METRIC_POWER] = read_number(cu_abi.nvmlDeviceGetPowerUsage, handle) / MILLIWATTS;
    values[CU_METRIC_POWER_LIMIT] = read_number(cu_abi.nvmlDeviceGetEnforcedPowerLimit, handle) / MILLIWATTS;
    values[CU_METRIC_SM_CLOCK] = read_chosen(cu_abi.nvmlDeviceGetClockInfo, handle, NVML_CLOCK_SM);
    values[CU_METRIC_MEMORY_CLOCK] = read_chosen(cu_abi.nvmlDeviceGetClockInfo, handle, NVML_CLOCK_MEM);
}

void cu_telemetry_read_link(CuSensor *sensor) {
    void *handle = sensor->handle;
    double *values = sensor->reading.values;
    if (!handle)
        return;
    values[CU_METRIC_LINK_GENERATION] = read_number(cu_abi.nvmlDeviceGetCurrPcieLinkGeneration, handle);
    values[CU_METRIC_LINK_WIDTH] = read_number(cu_abi.nvmlDeviceGetCurrPcieLinkWidth, handle);
    values[CU_METRIC_BEST_LINK_GENERATION] = read_number(cu_abi.nvmlDeviceGetMaxPcieLinkGeneration, handle);
    values[CU_METRIC_BEST_LINK_WIDTH] = read_number(cu_abi.nvmlDeviceGetMaxPcieLinkWidth, handle);
}

static double count_ecc_errors(void *handle, int type) {
    unsigned long long count = 0;
    return cu_abi.nvmlDeviceGetTotalEccErrors(handle, type, NVML_VOLATILE_ECC, &count) == 0 ? (double)count
                                                                                            : -1;
}

static double count_retired_pages(void *handle, int cause) {
    unsigned count = 0;
    const int status = cu_abi.nvmlDeviceGetRetiredPages(handle, cause, &count, NULL);
    return status == 0 || status == NVML_ERROR_INSUFFICIENT_SIZE ? (double)count : -1;
}

void cu_telemetry_read_errors(CuSensor *sensor) {
    void *handle = sensor->handle;
    double *values = sensor->reading.values;
    unsigned corrected = 0;
    unsigned uncorrected = 0;
    unsigned pending = 0;
    unsigned failed = 0;
    if (!handle)
        return;
    values[CU_METRIC_CORRECTED_ERRORS] = count_ecc_errors(handle, NVML_MEMORY_ERROR_TYPE_CORRECTED);
    values[CU_METRIC_UNCORRECTED_ERRORS] = count_ecc_errors(handle, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
    values[CU_METRIC_RETIRED_PAGES] =
        count_retired_pages(handle, NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS) +
        count_retired_pages(handle, NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR);
    /* From Ampere on, rows are remapped where pages were retired. */
    if (cu_abi.nvmlDeviceGetRemappedRows(handle, &corrected, &uncorrected, &pending, &failed) == 0) {
        values[CU_METRIC_REMAPPED_ROWS] = corrected + uncorrected;
        values[CU_METRIC_REMAP_FAILURES] = failed;
    }
}

/* Asked to list the processes into no room at all, NVML succeeds only if there is none. */
static bool has_no_process(int (*ask)(void *, unsigned *, CuAbiProcess *), void *handle) {
    unsigned room = 0;
    return ask && ask(handle, &room, NULL) == 0 && room == 0;
}

bool cu_telemetry_is_busy(const CuSensor *sensor) {
    void *handle = sensor->handle;
    /* Utilisation alone lags by up to a second, and would blame a program that has just ended. */
    return handle && read_utilisation(handle) >= CU_BUSY_PERCENT &&
           !(has_no_process(cu_abi.nvmlDeviceGetComputeRunningProcesses_v3, handle) &&
             has_no_process(cu_abi.nvmlDeviceGetGraphicsRunningProcesses_v3, handle));
}

/* Gives how many it put into PROCESSES, which has room for MOST_USERS. */
static unsigned list_processes(const CuSensor *sensor, CuAbiProcess *processes) {
    unsigned count = MOST_USERS;
    const bool answered =
        sensor->handle && cu_abi.nvmlDeviceGetComputeRunningProcesses_v3 &&
        cu_abi.nvmlDeviceGetComputeRunningProcesses_v3(sensor->handle, &count, processes) == 0;
    return answered ? count : 0;
}

static bool has_our_parent(unsigned pid) {
    g_autofree char *path = g_strdup_printf("/proc/%u/status", pid);
    g_autofree char *line = g_strdup_printf("\nPPid:\t%d\n", getppid());
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, line);
}

bool cu_telemetry_is_shared(const CuSensor *sensor, unsigned most_own) {
    g_autofree CuAbiProcess *processes = g_new(CuAbiProcess, MOST_USERS);
    const unsigned count = list_processes(sensor, processes);
    unsigned own = 0;
    for (unsigned i = 0; i < count; i++)
        own += has_our_parent(processes[i].pid);
    return count > (own ? own : most_own);
}

/* NVML has samples only of the processes that were at work. */
static int latest_load(const CuAbiLoad *samples, unsigned count, unsigned pid) {
    CuAbiLoad latest = {0};
    for (unsigned i = 0; i < count; i++)
        if (samples[i].pid == pid && samples[i].time >= latest.time)
            latest = samples[i];
    return (int)latest.percent;
}

void cu_telemetry_list_users(const CuSensor *sensor, json_t *users) {
    g_autofree CuAbiProcess *processes = g_new(CuAbiProcess, MOST_USERS);
    g_autofree CuAbiLoad *samples = g_new0(CuAbiLoad, MOST_USERS);
    const unsigned count = list_processes(sensor, processes);
    unsigned sample_count = MOST_USERS;
    if (count == 0)
        return;
    const gint64 since = g_get_real_time() - (gint64)LOAD_SECONDS * G_USEC_PER_SEC;
    const int status =
        cu_abi.nvmlDeviceGetProcessUtilization(sensor->handle, samples, &sample_count, (guint64)since);
    const bool knows_load = status == 0 || status == NVML_ERROR_NOT_FOUND;
    for (const CuAbiProcess *process = processes; process < processes + count; process++) {
        const json_int_t bytes = process->bytes == ULLONG_MAX ? -1 : (json_int_t)process->bytes;
        const int load = knows_load ? latest_load(samples, MIN(sample_count, MOST_USERS), process->pid) : -1;
        json_array_append_new(users,
                              json_pack("{si so sI si}", "pid", process->pid, "bus",
                                        cu_json_text(sensor->reading.bus), "bytes", bytes, "load", load));
    }
}
