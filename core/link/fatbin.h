/* Fat binaries: the GPU code that nvcc embeds in a host binary. Only the headers are read. */
#pragma once

#include "core/base/context.h"
#include "core/base/version.h"
#include "core/link/binary.h"

typedef enum {
    CU_IMAGE_MACHINE,
    CU_IMAGE_PTX,
    CU_IMAGE_LTO,
} CuImageKind;

typedef struct {
    CuImageKind kind;
    guint arch;  /* 90 for sm_90 */
    char suffix; /* 'a' for that GPU alone, 'f' for its family, or '\0' */
} CuImage;

typedef struct {
    GArray *images;       /* each distinct CuImage, in order */
    GPtrArray *by_source; /* the same for each fat binary, of which every source file has its own */
    CuVersion ptx;        /* the newest PTX language version, or unknown */
    CuVersion release;    /* the CUDA release that its machine code names, or unknown */
} CuGpuCode;

CuGpuCode *cu_gpu_code_read(const CuBinary *binary, GError **error);
/* The same for the file at PATH, through the cache. NULL if it cannot be read. */
CuGpuCode *cu_gpu_code_recall(const CuContext *context, const char *path);
void cu_gpu_code_free(CuGpuCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuGpuCode, cu_gpu_code_free)

/* As nvcc writes them, such as "sm_90a" and "compute_80". */
GPtrArray *cu_gpu_code_names(const CuGpuCode *code);
/* Whether an image of this kind runs on a GPU of sm_ARCH. */
bool cu_gpu_code_serves(const CuGpuCode *code, CuImageKind kind, guint arch);

/* How many fat binaries are meant for any GPU, and how many of those cannot run on one. */
typedef struct {
    guint general;
    guint unserved;
} CuCoverage;

/* For a GPU of sm_ARCH. Fat binaries that only have code such as sm_90a are extras, and are not counted. */
CuCoverage cu_gpu_code_coverage(const CuGpuCode *code, guint arch, bool driver_reads_ptx);
