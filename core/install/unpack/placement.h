/* Where each member of an archive belongs in a toolkit. */
#pragma once

#include "core/install/plan.h"

/* A member's name without "." and doubled slashes. NULL if it is absolute, climbs, or is not UTF-8. */
char *cu_member_clean(const char *name);
/* The path below the root for a clean NAME, or NULL if it is not installed. */
char *cu_member_place(const CuPackage *package, CuCpuId cpu, const char *name);
