/* Who has a file, a symbol or a declaration, and which toolkit to recommend. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Gives the path of what it looks for in a toolkit, or NULL. */
typedef const char *(*CuProbe)(CuDiagnosis *c, const CuToolkit *toolkit, const void *wanted);

typedef struct {
    const CuToolkit *toolkit; /* NULL if none has it */
    const char *path;
} CuProvider;

/* The toolkit that passes PROBE: PREFERRED (may be NULL), then the shell's, then the nearest to release NEAR.
 */
CuProvider cu_provider_choose(CuDiagnosis *c, const CuToolkit *preferred, CuVersion near, CuProbe probe,
                              const void *wanted);
/* Every toolkit, examined, in the order in which a SPEC ranks them. The list borrows them. */
GPtrArray *cu_providers_all(CuDiagnosis *c);

/* Probes for a library's file name, for what -lNAME would take, for a symbol and for a header. */
const char *cu_probe_file(CuDiagnosis *c, const CuToolkit *toolkit, const void *name);
const char *cu_probe_linkable(CuDiagnosis *c, const CuToolkit *toolkit, const void *name);
const char *cu_probe_symbol(CuDiagnosis *c, const CuToolkit *toolkit, const void *symbol);
const char *cu_probe_header(CuDiagnosis *c, const CuToolkit *toolkit, const void *header);
/* For any toolkit that can compile: its nvcc. */
const char *cu_probe_compiler(CuDiagnosis *c, const CuToolkit *toolkit, const void *unused);
/* The same for one in a CuReleaseRange. */
const char *cu_probe_release(CuDiagnosis *c, const CuToolkit *toolkit, const void *range);

/* The header in FOLDER that has the identifier or Type.member NAME in its code, or NULL. */
const char *cu_folder_declares(CuDiagnosis *c, const char *folder, const char *name);
const char *cu_toolkit_declares(CuDiagnosis *c, const CuToolkit *toolkit, const char *name);
/* What a header's `#define NAME` turns it into, or NULL. */
const char *cu_header_renames(CuDiagnosis *c, const char *header, const char *name);

/* The flag that links the library at PATH, once its folder is searched. */
const char *cu_link_flag(CuDiagnosis *c, const char *path);
/* Whether the library at PATH is a link-time stand-in. */
bool cu_is_stub(CuDiagnosis *c, const char *path);
