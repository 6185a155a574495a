#include "gpu/reading.h"

#include "core/base/text.h"
#include "gpu/worker/abi.h"

static const char *const keys[CU_METRIC_COUNT] = {
    "utilisation_percent", "memory_used_mib",      "memory_total_mib", "temperature_c", "power_w",
    "power_limit_w",       "sm_clock_mhz",         "memory_clock_mhz", "throttle_mask", "link_generation",
    "link_width",          "best_link_generation", "best_link_width",  "ecc_corrected", "ecc_uncorrected",
    "retired_pages",       "remapped_rows",        "remap_failures"};

static const struct {
    guint64 bit;
    const char *name;
} throttles[] = {
    {nvmlClocksThrottleReasonGpuIdle, "idle"},
    {nvmlClocksThrottleReasonApplicationsClocksSetting, "clock setting"},
    {nvmlClocksThrottleReasonSwPowerCap, "power cap"},
    {nvmlClocksThrottleReasonHwSlowdown, "hardware slowdown"},
    {nvmlClocksThrottleReasonSyncBoost, "sync boost"},
    {nvmlClocksThrottleReasonSwThermalSlowdown, "heat"},
    {nvmlClocksThrottleReasonHwThermalSlowdown, "overheating"},
    {nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power brake"},
    {nvmlClocksThrottleReasonDisplayClockSetting, "display clock"},
};

CuReading cu_reading_unknown(void) {
    return cu_reading_of_json(NULL);
}

json_t *cu_reading_json(const CuReading *reading) {
    g_autoptr(GPtrArray) reasons = cu_reading_throttles(reading);
    json_t *object =
        json_pack("{so so sb}", "name", cu_json_text(*reading->name ? reading->name : NULL), "bus",
                  cu_json_text(*reading->bus ? reading->bus : NULL), "lost", reading->lost);
    for (CuMetric metric = 0; metric < CU_METRIC_COUNT; metric++)
        json_object_set_new(object, keys[metric],
                            reading->values[metric] < 0 ? json_null()
                                                        : json_integer((json_int_t)reading->values[metric]));
    json_object_set_new(object, "throttle_reasons", reasons ? cu_json_strings(reasons) : json_null());
    return object;
}

CuReading cu_reading_of_json(const json_t *object) {
    CuReading reading;
    const char *name = cu_json_get_text(object, "name");
    g_strlcpy(reading.name, name ? name : "", sizeof reading.name);
    const char *bus = cu_json_get_text(object, "bus");
    g_strlcpy(reading.bus, bus ? bus : "", sizeof reading.bus);
    reading.lost = json_is_true(json_object_get(object, "lost"));
    for (CuMetric metric = 0; metric < CU_METRIC_COUNT; metric++) {
        const json_t *value = json_object_get(object, keys[metric]);
        reading.values[metric] = json_is_number(value) ? json_number_value(value) : -1;
    }
    return reading;
}

void cu_reading_accumulate(CuReading *reading, const CuReading *later) {
    static const CuMetric highest[] = {CU_METRIC_TEMPERATURE, CU_METRIC_LINK_GENERATION, CU_METRIC_LINK_WIDTH,
                                       CU_METRIC_THROTTLE};
    const CuReading earlier = *reading;
    *reading = *later;
    for (size_t i = 0; i < G_N_ELEMENTS(highest); i++)
        reading->values[highest[i]] = MAX(earlier.values[highest[i]], later->values[highest[i]]);
    if (earlier.values[CU_METRIC_THROTTLE] > 0 && later->values[CU_METRIC_THROTTLE] > 0)
        reading->values[CU_METRIC_THROTTLE] = (double)((guint64)earlier.values[CU_METRIC_THROTTLE] |
                                                       (guint64)later->values[CU_METRIC_THROTTLE]);
}

bool cu_reading_is_throttled(const CuReading *reading) {
    const double mask = reading->values[CU_METRIC_THROTTLE];
    const guint64 harmful = nvmlClocksThrottleReasonHwSlowdown | nvmlClocksThrottleReasonSwThermalSlowdown |
                            nvmlClocksThrottleReasonHwThermalSlowdown |
                            nvmlClocksThrottleReasonHwPowerBrakeSlowdown;
    return mask > 0 && (guint64)mask & harmful;
}

GPtrArray *cu_reading_throttles(const CuReading *reading) {
    if (reading->values[CU_METRIC_THROTTLE] < 0)
        return NULL;
    guint64 mask = (guint64)reading->values[CU_METRIC_THROTTLE];
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(throttles); i++) {
        if (mask & throttles[i].bit)
            g_ptr_array_add(names, (char *)throttles[i].name);
        mask &= ~throttles[i].bit;
    }
    if (mask)
        g_ptr_array_add(names, "other");
    return names;
}
