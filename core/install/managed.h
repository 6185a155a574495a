/* cuenv's own installs among the machine's toolkits. */
#pragma once

#include "core/toolkit/inventory.h"

/* The one of cuenv's installs that SPEC names. Several are an error, since the caller may delete it.
   Here and below, only those in STORE count, if that is given. */
const CuToolkit *cu_install_find(CuInventory *inventory, const char *store, const char *spec, GError **error);
/* The roots of all that SPEC names, or with SPEC NULL of all there are, however damaged. */
GPtrArray *cu_install_roots(CuInventory *inventory, const char *store, const char *spec, GError **error);
