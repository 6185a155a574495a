/* Packages whose files this machine has already: in another install, in conda's cache, or in a wheel. */
#pragma once

#include "core/install/plan.h"
#include "core/install/request.h"
#include "core/install/unpack/contents.h"

/* Gives a donor to each package that is not present and has one. */
void cu_donors_find(const CuContext *context, const CuRequest *request, CuInstallPlan *plan);
/* Copies the package's files into FOLDER, by number, and checks each against the hash that the donor has on
   record. NULL if that fails for any reason, since the package can still be fetched. */
CuContents *cu_donor_copy(const CuInstallPlan *plan, const CuPackage *package, const char *folder);
