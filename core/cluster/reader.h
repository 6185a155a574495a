/* Reads snapshots, as saved or as srun and pdsh print them. */
#pragma once

#include "core/cluster/fleet.h"

/* The finished fleet of the files at PATHS, where "-" is standard input. A garbled line is noted, and the
   others still count. With just two files, nodes are called after their file too, since both may be of one
   host. The fleet may have no group. */
CuFleet *cu_fleet_load(const GPtrArray *paths, GError **error);
