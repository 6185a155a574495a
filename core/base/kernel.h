/* System calls that are newer than glibc 2.17 and Linux 3.10, the oldest that cuenv runs on.
   Each does its job there too, and in a container whose filter refuses the call. */
#pragma once

#include "core/base/error.h"

/* Gives the folder FRESH the name PATH. Whatever had that name is then called FRESH, and is left for the
   caller to remove. On failure, PATH is as it was. */
bool cu_kernel_swap_folder(const char *fresh, const char *path, GError **error);

/* Asks the file system's server, not its cache, about FOLDER. Safe in the child of a threaded process. */
void cu_kernel_ask_server(const char *folder);

/* Closes every descriptor from FIRST up. Safe in the child of a threaded process. */
void cu_kernel_close_from(int first);
