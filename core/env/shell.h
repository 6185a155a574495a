/* The shells that cuenv writes for. */
#pragma once

#include "core/env/plan.h"

typedef struct CuShell {
    const char *names[6]; /* ends with NULL; the first is the script's extension */
    const char *source;   /* the command that reads a script */
    char *(*quote)(const char *text);
    /* Appends the commands that carry out a plan, in whatever environment they meet. */
    void (*write_plan)(GString *script, const CuContext *context, const CuEnvPlan *plan);
    const char *assign; /* between the name and the quoted value goes `between` */
    const char *between;
    const char *erase;
} CuShell;

extern const CuShell cu_shell_posix, cu_shell_fish, cu_shell_csh;

/* Each family of shells, then NULL. */
const CuShell *cu_shell_at(guint index);
const CuShell *cu_shell_find(const char *name, GError **error);
/* The user's login shell, by SHELL, or the POSIX one. */
const CuShell *cu_shell_of_user(const CuContext *context);

/* The whole script for a plan. */
char *cu_shell_script(const CuShell *shell, const CuContext *context, const CuEnvPlan *plan);
/* Appends the command that exports a variable, or with VALUE NULL unsets it. */
void cu_shell_assign(const CuShell *shell, GString *script, const char *name, const char *value);
/* The commands that turn one environment into another. */
char *cu_shell_changes(const CuShell *shell, GStrv from, GStrv to);

/* For fish and csh, which leave the steps to cuenv: appends the `cuenv apply` command that prints the
   changes. */
void cu_shell_write_apply(const CuShell *shell, GString *script, const CuContext *context,
                          const CuEnvPlan *plan);
/* The environment that the WORDS of such a command ask for, or NULL. */
GStrv cu_shell_apply(const CuContext *context, const char *const *words, GError **error);
