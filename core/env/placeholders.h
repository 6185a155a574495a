/* Placeholders keep a build to one release. Compilers and linkers fall back to /usr/local and /usr, which no
   variable turns off. So for each header and library that the system has there from another release, a
   standard root has a file of the same name that is searched after the toolkit's own, and that only fails,
   saying what is missing. */
#pragma once

#include "core/facts/offers.h"
#include "core/resolve/resolver.h"

/* Another name for CU_ROOT_ABSENT_HEADERS, which has the libraries too. It goes on PATH, because CMake's
   find_path and find_library look there after a project's hints and before the system's folders. CMake takes
   a path that ends so for "not found", so an optional dependency counts as absent. */
#define CU_ROOT_ABSENT_FOR_CMAKE CU_ROOT_PLACEHOLDERS "/cuda-NOTFOUND"

/* Adds to ROOT the placeholders that this machine needs. It is quick while the system's folders are
   unchanged. Those that another machine added stay, since the root may be in a shared home folder. */
bool cu_placeholders_update(const CuContext *context, const CuToolkit *toolkit, const char *root,
                            GError **error);

/* After TOOLKIT was removed: makes the programs that were built under ROOT fail to start, where the loader
   would give them the system's library of another release. It reports no error, since a full disk must not
   stop a removal. */
void cu_placeholders_retire(const CuContext *context, const CuToolkit *toolkit, const char *root);

/* The sentence for a toolkit that lacks WHAT, which OFFER holds. */
char *cu_placeholder_message(const CuToolkit *toolkit, const char *what, const CuOffer *offer);

/* Whether a header says that it is. Patterns such as cuda* also match other people's, which must stay usable.
 */
bool cu_header_is_nvidias(const char *path);
