/* The C++ compiler that nvcc hands host code to. */
#pragma once

#include "core/toolkit/toolkit.h"

/* What keeps nvcc from using the gcc and g++ on PATH. */
typedef enum {
    CU_HOST_FITS,
    CU_HOST_ABSENT,
    CU_HOST_TOO_NEW,
    CU_HOST_LIBC_CLASH,
} CuHostProblem;

/* The gcc on PATH. */
typedef struct {
    char *path; /* NULL if there is none */
    guint major;
    bool has_cxx; /* there is a g++ too */
} CuDefaultGcc;

CuDefaultGcc cu_default_gcc_find(const CuContext *context);
void cu_default_gcc_clear(CuDefaultGcc *gcc);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuDefaultGcc, cu_default_gcc_clear)
CuHostProblem cu_default_gcc_problem(const CuContext *context, const CuDefaultGcc *gcc,
                                     const CuToolkit *toolkit);

typedef struct {
    guint default_major; /* of the gcc on PATH; 0 if there is none */
    CuHostProblem problem;
    bool too_new; /* the problem is CU_HOST_TOO_NEW */
    /* What nvcc is to use instead, or NULL: the host_compiler setting, else the toolkit's own, else, if there
       is a problem, the newest on PATH that fits. */
    char *replacement;
} CuHostCompiler;

void cu_host_compiler_clear(CuHostCompiler *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuHostCompiler, cu_host_compiler_clear)

/* The major version of the gcc on PATH, or 0. */
guint cu_host_gcc_major(const CuContext *context);
/* Whether cuenv installed a gcc with it. */
bool cu_toolkit_has_own_compiler(const CuToolkit *toolkit);
/* What an examined toolkit can compile with here. */
CuHostCompiler cu_host_compiler_choose(const CuContext *context, const CuToolkit *toolkit);
/* Whether nvcc is left with no compiler that it can use. */
bool cu_host_compiler_is_lacking(const CuHostCompiler *host);
/* The problem in words, such as "gcc 15 is too new for this toolkit", or NULL. */
char *cu_host_problem_text(const CuHostCompiler *host);
/* The problem and what is done or to be done about it, or NULL. */
char *cu_host_compiler_note(const CuHostCompiler *host, const CuToolkit *toolkit);
