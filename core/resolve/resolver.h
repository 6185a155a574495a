/* Which file a compiler, the linker or the loader would take in this shell, and by which rule.

   COMMAND is the command in question: from a log, or from cu_invocation_new for a plain "nvcc" or "cc". */
#pragma once

#include "core/link/invocation.h"
#include "core/link/search.h"
#include "core/toolkit/inventory.h"

/* Where a standard root keeps its placeholders: see core/env/placeholders.h. */
#define CU_ROOT_PLACEHOLDERS "absent"
#define CU_ROOT_ABSENT_HEADERS CU_ROOT_PLACEHOLDERS "/include"
#define CU_ROOT_ABSENT_LIBRARIES CU_ROOT_PLACEHOLDERS "/lib"
/* While this variable is set, a standard root's nvcc records no run path. */
#define CU_NO_RUN_PATH_VARIABLE "CUENV_NO_RUN_PATH"

typedef struct {
    char *path;               /* NULL if the tool finds nothing */
    const CuToolkit *toolkit; /* NULL if the file belongs to none */
    CuSearchRule rule;
    /* The file only stops the build, since TOOLKIT lacks the real one and the system has another release's.
     */
    bool is_placeholder;
} CuResolved;

void cu_resolved_clear(CuResolved *resolved);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuResolved, cu_resolved_clear)

/* The file at PATH, which may be NULL, with its toolkit. */
CuResolved cu_resolved_at(CuInventory *inventory, const char *path, CuSearchRule rule);

/* The program that NAME runs: NAME itself if it has a slash, and else the first on PATH. NAME without a slash
   must outlive the result. */
CuResolved cu_resolve_program(CuInventory *inventory, const char *name, const char *folder);
/* What `#include <NAME>` takes. */
CuResolved cu_resolve_header(CuInventory *inventory, const CuInvocation *command, const char *name);
/* What the linker takes for INPUT: -lcufft, -l:libcufft.so.11, or a path. */
CuResolved cu_resolve_input(CuInventory *inventory, const CuInvocation *command, const char *input);
/* What the loader takes for SONAME, for a program that COMMAND links. core/link/loader.h has the same for a
   program that exists. */
CuResolved cu_resolve_soname(CuInventory *inventory, const CuInvocation *command, const char *soname);

/* The same three, for many questions about one command, whose search folders are then worked out once. */
typedef struct CuResolver CuResolver;
CuResolver *cu_resolver_new(CuInventory *inventory, const CuInvocation *command);
void cu_resolver_free(CuResolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuResolver, cu_resolver_free)
CuResolved cu_resolver_header(CuResolver *resolver, const char *name);
CuResolved cu_resolver_input(CuResolver *resolver, const char *input);
CuResolved cu_resolver_soname(const CuResolver *resolver, const char *soname);
