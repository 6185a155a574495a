/* The figures that `cuenv snapshot --throughput` adds. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/machine.h"

/* Runs the default workloads on the active toolkit and the first GPU, keeps nothing, and gives their rates by
   name. What could not be measured goes into the snapshot's STATE, where it sets the node apart. If nothing
   could, ERROR says why. */
json_t *cu_throughput_measure(const CuMachine *machine, json_t *state, GError **error);
