/* What limits a case on a healthy GPU. A figure is shown only against a bound that applies to it. */
#pragma once

#include "gpu/workload.h"

/* All zeros where no bound is known. */
typedef struct {
    guint passes;          /* how many times over the case must do the work of its workload's ceiling */
    guint link_generation; /* of the PCI Express link that it crosses */
    guint link_width;
} CuBound;

/* In GB/s, given the rate of the workload's CEILING. 0 if none is known. */
double cu_bound_rate(CuBound bound, double ceiling);
/* Such as "copy", "2 copies" or "PCIe 5 x16". */
CuLabel cu_bound_name(CuBound bound, CuCeiling ceiling);

json_t *cu_bound_json(CuBound bound);
CuBound cu_bound_of_json(const json_t *object);
