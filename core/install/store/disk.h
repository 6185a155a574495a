/* The space on a disk, and what has reached it. */
#pragma once

#include "core/base/error.h"

/* Flushes the whole file system that has FOLDER. That costs one journal commit, where flushing each of
   thousands of files costs one each. */
bool cu_disk_flush(const char *folder, GError **error);
/* Flushes only the names in FOLDER. */
bool cu_folder_flush(const char *folder, GError **error);

/* Refuses if the file system that has FOLDER, which exists, has less than BYTES free. */
bool cu_space_check(const char *folder, gint64 bytes, GError **error);
/* The bytes of the files at or below PATH. */
gint64 cu_space_used(const char *path);
