/* Standard roots. Whatever a toolkit's layout, its root has bin, include, lib64, nvvm and targets, made of
   links to CUDA's files and nothing else. A root outlives its install, so that a shell or a build folder that
   still leads to it is told that the toolkit is gone. */
#pragma once

#include "core/toolkit/toolkit.h"

/* Builds the root of an examined toolkit in the folder ROOTS, or brings it up to date, and gives its path.
   With ROOTS NULL it is the user's own. */
char *cu_root_prepare(const CuContext *context, const CuToolkit *toolkit, const char *roots, GError **error);
/* Whether the install at SOURCE is still the release that ROOT was made for. If so, ROOT is updated. */
bool cu_root_check(const CuContext *context, const char *root, const char *source, GError **error);
/* A POSIX shell condition for the same, which starts no process while the install's files are unchanged. */
char *cu_root_guard(const CuContext *context, const char *root, const char *source);

/* Notes in one of cuenv's own installs that the folder ROOTS has a root for it, if the install can be
 * written. */
void cu_roots_register(const CuToolkit *toolkit, const char *roots);
/* The standard roots that exist for an examined toolkit: the user's own, and the registered ones. */
GPtrArray *cu_roots_list(const CuContext *context, const CuToolkit *toolkit);
/* Updates them, after the install has gained files. */
void cu_roots_refresh(const CuContext *context, const CuToolkit *toolkit);
