/* The C++ compiler that nvcc hands host code to. */
#pragma once

#include "core/toolkit/toolkit.h"

typedef struct {
    guint default_major; /* of the gcc on PATH; 0 if there is none */
    bool too_new;        /* the toolkit refuses that gcc */
    char *replacement;   /* then the newest installed g++ that it accepts, or NULL */
} CuHostCompiler;

void cu_host_compiler_clear(CuHostCompiler *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuHostCompiler, cu_host_compiler_clear)

/* The major version of the gcc on PATH, or 0. */
guint cu_host_gcc_major(const CuContext *context);
/* What an examined toolkit can compile with here. */
CuHostCompiler cu_host_compiler_choose(const CuContext *context, const CuToolkit *toolkit);
