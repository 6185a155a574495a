/* The figures that `cuenv snapshot --throughput` adds. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/machine.h"

/* Checks every GPU with the active toolkit, keeps nothing, and gives the slowest GPU's rates, under the keys
   of cu_rate_kinds. Findings, and what could not be measured, go into the snapshot's STATE, where they set
   the node apart. If nothing could be measured, ERROR says why. */
json_t *cu_throughput_measure(const CuMachine *machine, json_t *state, GError **error);
