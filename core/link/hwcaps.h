/* glibc-hwcaps: subfolders that hold builds for newer processors, which the loader tries before the folder.
 */
#pragma once

/* The subfolders that the loader tries here, the best first. Then "" for the folder itself, then NULL. */
const char *const *cu_hwcaps_subfolders(void);
/* The place in that list of the library at PATH, or -1 if this processor cannot run it. */
int cu_hwcaps_rank(const char *path);
