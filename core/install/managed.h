/* cuenv's own installs among the machine's toolkits. */
#pragma once

#include "core/base/finding.h"
#include "core/toolkit/inventory.h"

/* The one of cuenv's installs that SPEC names. Several are an error, since the caller may delete it.
   Here and below, only those in STORE count, if that is given. */
const CuToolkit *cu_install_find(CuInventory *inventory, const char *store, const char *spec, GError **error);
/* The roots of all that SPEC names, or with SPEC NULL of all there are, however damaged. */
GPtrArray *cu_install_roots(CuInventory *inventory, const char *store, const char *spec, GError **error);
/* After the install at ROOT has changed: updates its standard root, if this user has one, so that shells that
   use it see the new files. Gives its plainest SPEC, or NULL if it is not listed. */
char *cu_install_settle(const CuContext *context, const char *root);

/* Refuses the selected toolkit, or with FORCE selects none. */
bool cu_install_prepare_removal(const CuInventory *inventory, const CuToolkit *toolkit, bool force,
                                GError **error);
/* Deletes this user's standard roots and scripts for a toolkit that is gone. */
bool cu_install_forget(const CuContext *context, const char *id, GError **error);

/* Appends the findings in the result of a verification. */
void cu_install_add_findings(GPtrArray *findings, const json_t *result);
