/* A compiler's or linker's command line, as a log or a build folder gives it. It is read and never run. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *program; /* as it was written */
    char *folder;  /* where it ran */
    bool is_nvcc;
    bool is_bare_linker; /* ld itself, which takes no -Xlinker and reads no LIBRARY_PATH */
    bool links;
    bool compiles;
    char *host_compiler;        /* from -ccbin, or NULL */
    GPtrArray *include_folders; /* absolute, in the order searched */
    guint plain_includes;       /* how many of those came from -I, which outranks -isystem */
    GPtrArray *library_folders; /* absolute */
    GPtrArray *inputs;          /* files as written, and libraries as -lNAME, in their order */
    GArray *architectures;      /* guint: 90 for sm_90 */
} CuInvocation;

/* PROGRAM, such as "nvcc" or "cc", run in FOLDER with no flags yet. */
CuInvocation *cu_invocation_new(const char *program, const char *folder);
/* The first compiler or linker command in TEXT, which ran in FOLDER unless it says otherwise. Else NULL. */
CuInvocation *cu_invocation_parse(const char *text, const char *folder);
CuInvocation *cu_invocation_ref(CuInvocation *invocation);
void cu_invocation_unref(CuInvocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuInvocation, cu_invocation_unref)

/* Adds the flags in TEXT, as if they stood at the end of the command. */
void cu_invocation_add_flags(CuInvocation *invocation, const char *text);
/* Whether one of its inputs has this file name, in any folder. */
bool cu_invocation_reads(const CuInvocation *invocation, const char *name);
/* Whether a file name is a compiler's or a linker's. */
bool cu_is_build_tool(const char *name);
