#include "core/install/conda/names.h"

#include "core/base/text.h"

#include <string.h>

bool cu_conda_is_cuda(const char *text) {
    static const char *const starts[] = {"cud", "libcu", "libn", "nccl", "nsight-", "cccl"};
    static const char *const cuda[] = {
        "cuda",    "cuda-*", "cudatoolkit", "cudatoolkit-[0-9]*", "cudnn*", "libcu*",      "libnv*",
        "libnpp*", "nccl",   "nccl-[0-9]*", "nsight-*",           "cccl",   "cccl-[0-9]*", NULL};
    /* These have many records, and only look the part. */
    static const char *const others[] = {
        "libcurl*",     "libcups*",       "libcudf*",   "libcuml*",     "libcugraph*", "libcuvs*",
        "cuda-python*", "cuda-bindings*", "cuda-core*", "cuda-compat*", NULL};
    /* This runs for every record of a channel, and patterns are slow. */
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (*text == *starts[i] && g_str_has_prefix(text, starts[i]))
            return cu_text_matches(text, cuda) && !cu_text_matches(text, others);
    return false;
}
