/* The shells that cuenv writes for. */
#pragma once

#include "core/env/plan.h"

/* Raised when scripts that an earlier cuenv saved should be written again. */
enum { CU_SCRIPT_FORMAT = 2 };

typedef struct CuShell {
    const char *names[6]; /* ends with NULL; the first is the script's extension */
    const char *source;   /* the command that reads a script */
    const char *unalias;  /* put before a builtin, it keeps the user's alias of that name out */
    const char *then;     /* goes between two assignments */
    char *(*quote)(const char *text);
    /* The command that exports a variable, or with VALUE NULL unsets it. */
    char *(*assignment)(const char *name, const char *value);
    /* Appends the commands that carry out a plan, in whatever environment they meet. */
    void (*write_plan)(GString *script, const CuContext *context, const CuEnvPlan *plan);
} CuShell;

extern const CuShell cu_shell_posix, cu_shell_fish, cu_shell_csh;

/* Each family of shells, then NULL. */
const CuShell *cu_shell_at(guint index);
const CuShell *cu_shell_find(const char *name, GError **error);
/* The user's login shell, by SHELL, or the POSIX one. */
const CuShell *cu_shell_of_user(const CuContext *context);
/* The shell that the extension of PATH names, or the POSIX one. */
const CuShell *cu_shell_of_file(const char *path);

/* The whole script for a plan. */
char *cu_shell_script(const CuShell *shell, const CuContext *context, const CuEnvPlan *plan);
/* The format of the script that starts with TEXT, or 0 if cuenv did not write it. */
guint cu_shell_script_format(const char *text);

/* Appends the line that exports a variable, or with VALUE NULL unsets it, as a user would type it. */
void cu_shell_assign(const CuShell *shell, GString *script, const char *name, const char *value);
/* The same for a script, where the user's aliases must not apply. */
void cu_shell_assign_in_script(const CuShell *shell, GString *script, const char *name, const char *value);
/* The commands that turn one environment into another. */
char *cu_shell_changes(const CuShell *shell, GStrv from, GStrv to);
