/* What NVML says of a GPU. Any of it may be unknown. */
#pragma once

#include "core/base/json.h"

typedef enum {
    CU_METRIC_UTILISATION,
    CU_METRIC_MEMORY_USED,
    CU_METRIC_MEMORY_TOTAL,
    CU_METRIC_TEMPERATURE,
    CU_METRIC_POWER,
    CU_METRIC_POWER_LIMIT,
    CU_METRIC_SM_CLOCK,
    CU_METRIC_MEMORY_CLOCK,
    CU_METRIC_THROTTLE, /* NVML's mask of reasons */
    CU_METRIC_LINK_GENERATION,
    CU_METRIC_LINK_WIDTH,
    CU_METRIC_BEST_LINK_GENERATION,
    CU_METRIC_BEST_LINK_WIDTH,
    CU_METRIC_CORRECTED_ERRORS, /* by ECC, since the driver was loaded */
    CU_METRIC_UNCORRECTED_ERRORS,
    CU_METRIC_RETIRED_PAGES,
    CU_METRIC_REMAPPED_ROWS,
    CU_METRIC_REMAP_FAILURES,
    CU_METRIC_COUNT,
} CuMetric;

/* The utilisation from which a GPU counts as at work. */
enum { CU_BUSY_PERCENT = 10 };

typedef struct {
    char name[96];
    char bus[32];
    bool lost;                      /* it no longer answers */
    double values[CU_METRIC_COUNT]; /* in the unit that ends its JSON key; negative if unknown */
} CuReading;

CuReading cu_reading_unknown(void);
json_t *cu_reading_json(const CuReading *reading);
CuReading cu_reading_of_json(const json_t *object);
/* Takes LATER, but keeps the highest temperature, the best link and every reason for throttling so far. */
void cu_reading_accumulate(CuReading *reading, const CuReading *later);
/* Whether heat or the power supply holds the clocks down. A healthy GPU at work reaches its power cap. */
bool cu_reading_is_throttled(const CuReading *reading);
/* The names of what holds the clocks down, or NULL if that is not known. */
GPtrArray *cu_reading_throttles(const CuReading *reading);
