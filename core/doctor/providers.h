/* Which toolkits have a file or a symbol, and which one to recommend. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Gives the path of what it looks for in a toolkit, or NULL. */
typedef const char *(*CuProbe)(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *wanted);

typedef struct {
    const CuToolkit *toolkit; /* NULL if none has it */
    const char *path;
} CuProvider;

/* The toolkit that passes PROBE: PREFERRED (may be NULL), then the shell's, then the nearest to release NEAR.
 */
CuProvider cu_provider_choose(CuDiagnosis *diagnosis, const CuToolkit *preferred, CuVersion near,
                              CuProbe probe, const void *wanted);
/* The toolkit in RANGE that can compile and is nearest to release NEAR, or NULL. */
const CuToolkit *cu_compiler_within(CuDiagnosis *diagnosis, CuSeriesRange range, CuVersion near);

/* Probes for a library's file name, for what -lNAME would take, for a symbol and for a header. */
const char *cu_probe_file(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *name);
const char *cu_probe_linkable(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *name);
const char *cu_probe_symbol(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *symbol);
const char *cu_probe_header(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *header);
/* For any toolkit that can compile: its nvcc. */
const char *cu_probe_compiler(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const void *unused);

/* The flag that links the library at PATH, once its folder is searched. */
const char *cu_link_flag(CuDiagnosis *diagnosis, const char *path);
/* Whether the library at PATH is a link-time stand-in. */
bool cu_is_stub(CuDiagnosis *diagnosis, const char *path);
