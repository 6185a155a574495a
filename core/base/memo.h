/* Remembers short facts that are slow to read from a file, for as long as the file is unchanged. */
#pragma once

#include "core/base/context.h"

#include <sys/stat.h>

/* Gives a new string, or NULL if the file does not hold the fact. */
typedef char *(*CuFactReader)(const char *path);

/* READ(PATH), from the cache if it is there. KIND names the fact, and changes when READ's meaning does. */
char *cu_memo_get(const CuContext *context, const char *kind, const char *path, CuFactReader read);

/* Whether a file is old enough for any further change to show in its times. */
bool cu_memo_is_settled(const struct stat *status);
