/* Writes the members of a tar stream as numbered files, and lists where they belong. */
#pragma once

#include "core/install/plan.h"
#include "core/install/unpack/prefix.h"

#include <archive.h>

typedef struct {
    const CuPackage *package;
    CuCpuId cpu;
    const char *folder;
    CuContents *contents;
    CuCondaInfo info;
    gint64 unpacked;
} CuExtraction;

bool cu_members_extract(CuExtraction *extraction, struct archive *tar, GError **error);
/* Sets ERROR from an archive that failed, and gives false. */
bool cu_archive_fail(struct archive *archive, GError **error);
