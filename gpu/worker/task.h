/* A task is a case, or a ceiling, made ready on the GPU: it can be launched, checked and timed. */
#pragma once

#include "gpu/bound.h"
#include "gpu/figure.h"
#include "gpu/worker/array.h"
#include "gpu/worker/device.h"

enum { CU_MOST_SAMPLES = 63 };

typedef struct CuTask CuTask;
typedef bool (*CuTaskStep)(CuTask *task, GError **error);

typedef struct {
    CuLibrary library;
    size_t state_size; /* the state starts as zeros */
    CuTaskStep prepare;
    CuTaskStep launch;
    /* Poisons the output, launches, and compares with the CPU. */
    CuTaskStep verify;
    void (*release)(CuTask *task); /* also after a failed prepare; may be NULL */
} CuTaskKind;

struct CuTask {
    const CuTaskKind *kind;
    const CuDevice *device;
    CuCase which;
    CuPrecision precision;
    size_t buffer_bytes; /* how large each big array should be */
    void *state;
    GPtrArray *allocations;

    /* Set by the kind. */
    double bytes;      /* the least that one launch must read and write */
    double operations; /* what its own rate counts: a rate of 1 is 1e9 of them a second */
    CuBound bound;
    CuTaskStep restore; /* for a launch that destroys its input: run before each, and not timed */
    char method[64];
    char check[96];

    guint launches; /* in one sample */
    double sample_ms;
};

extern const CuTaskKind cu_task_copy, cu_task_fill, cu_task_fft, cu_task_rand, cu_task_sparse, cu_task_gemm,
    cu_task_transfer;

/* A task that is verified and warm, or NULL. The kind's library must be open. */
CuTask *cu_task_new(const CuTaskKind *kind, const CuDevice *device, CuCase which, size_t buffer_bytes,
                    GError **error);
void cu_task_free(CuTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuTask, cu_task_free)

/* Memory on the GPU that lasts as long as the task. */
bool cu_task_allocate(CuTask *task, void **memory, size_t bytes, GError **error);
bool cu_task_array(CuTask *task, CuArray *array, size_t count, GError **error);

/* Warms up, and finds how many launches make a sample long enough to time. */
bool cu_task_calibrate(CuTask *task, GError **error);
/* Times as many samples as fit in MILLISECONDS: at least one, and at most CU_MOST_SAMPLES. */
bool cu_task_measure(CuTask *task, double milliseconds, CuFigure *figure, GError **error);
