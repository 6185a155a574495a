/* The ways to put a process under a seal, without root. */
#pragma once

#include "core/env/seal.h"

typedef enum {
    CU_SEALER_NONE,
    CU_SEALER_NAMESPACE,  /* a mount namespace of cuenv's own making */
    CU_SEALER_BUBBLEWRAP, /* which some distributions alone permit to make one */
} CuSealer;

/* The way that works on this machine. With none, ERROR says why. */
CuSealer cu_sealer_find(const CuContext *context, GError **error);
/* Moves this process into a new namespace with these CuMount. */
bool cu_sealer_enter(const GPtrArray *mounts, const char *cwd, GError **error);
/* The words that start COMMAND under the same through bubblewrap. */
GStrv cu_sealer_bubblewrap(const CuContext *context, const GPtrArray *mounts, const char *const *command);
