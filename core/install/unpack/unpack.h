/* Unpacks an archive while it is still arriving. */
#pragma once

#include "core/install/unpack/contents.h"
#include "core/install/unpack/download.h"

typedef struct {
    const CuInstallPlan *plan;
    const CuPackage *package;
    CuDownload *download;
    const char *folder; /* an empty one, for the numbered files */
    gssize *consumed;   /* grows atomically by the bytes of archive that are read */
} CuUnpacking;

/* Succeeds only once the archive has passed its check. */
CuContents *cu_unpack(const CuUnpacking *unpacking, GError **error);
