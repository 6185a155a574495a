/* Which entries of a list such as LD_LIBRARY_PATH a switch takes off: the folders that hold nothing but
   another toolkit. Any other folder may hold something that a program needs, and stays. */
#pragma once

#include "core/base/context.h"
#include "core/base/text.h"

/* Part of the path of every folder in the user's standard roots. */
#define CU_ROOTS_MARK "/cuenv/roots/"

/* Whether ENTRY is one of those between the colons of LIST. */
bool cu_list_has(const char *list, const char *entry);

/* LIST, a value of the variable NAME, as a switch to the standard root ROOT leaves it. Every list loses other
   standard roots. Those that variables.tsv marks `clean` also lose other installs. */
char *cu_list_without_other_toolkits(const CuContext *context, const char *name, const char *list,
                                     const char *root);

/* The entries of the user's list OWN that KEPT lacks, but for those that were off already in the list BEFORE.
 */
GPtrArray *cu_list_taken_off(const char *own, const char *kept, const char *before);
