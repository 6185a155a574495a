/* Whether a header or library from elsewhere may be used with a toolkit. */
#pragma once

#include "core/facts/offers.h"
#include "core/toolkit/inventory.h"

typedef struct {
    bool clashes;      /* it must not be used with the toolkit */
    CuVersion release; /* that it belongs to or was built with; unknown if it does not say */
} CuForeignCopy;

/* Judges the file at PATH, which is one of OFFER's. For cuDNN and its like only a library tells. */
CuForeignCopy cu_foreign_copy_judge(CuInventory *inventory, const CuToolkit *toolkit, const CuOffer *offer,
                                    const char *path);
