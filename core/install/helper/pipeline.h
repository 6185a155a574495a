/* Fetches, checks and unpacks packages, all at once and the largest first. */
#pragma once

#include "core/install/net/net.h"
#include "core/install/task.h"
#include "core/install/unpack/contents.h"

typedef struct {
    CuNet *net;
    CuInstallPlan *plan;
    const char *folder;   /* where downloads and unpacked packages wait, from one try to the next */
    const char *archives; /* a folder of whole archives to use instead of the network, or NULL */
    CuProgressHandler on_progress;
} CuPipeline;

/* Gives a table from each CuPackage that is not present to its CuContents. */
GHashTable *cu_pipeline_unpack(const CuPipeline *pipeline, GError **error);
/* Only leaves each package's archive in the folder, under its own name. */
bool cu_pipeline_fetch(const CuPipeline *pipeline, GError **error);
