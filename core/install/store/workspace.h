/* The hidden folder beside an install in which it is built, and the lock that guards both. */
#pragma once

#include "core/base/files.h"

typedef struct {
    char *root;
    char *folder;
    char *lock_path;
    CuFd lock;
} CuWorkspace;

/* Takes the lock for the install at ROOT. If another cuenv has it, calls ON_WAIT and waits, or with ON_WAIT
   NULL gives NULL and no error. The folder is not created. */
CuWorkspace *cu_workspace_open(const char *root, void (*on_wait)(void), GError **error);
void cu_workspace_close(CuWorkspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuWorkspace, cu_workspace_close)

/* Whether an earlier try at ROOT left anything. */
bool cu_workspace_exists(const char *root);
/* The roots in STORE for which that is so. */
GPtrArray *cu_workspace_list(const char *store);
/* Puts back any install in STORE that 0.1.0 had moved into its workspace when it was killed. */
void cu_workspace_recover(const char *store);
/* Deletes the workspaces in STORE that no one is using and no one has touched for SECONDS. */
bool cu_workspace_sweep(const char *store, gint64 seconds, GError **error);
char *cu_workspace_folder(const char *root);
