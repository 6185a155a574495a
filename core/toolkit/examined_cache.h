/* Keeps what examining a toolkit found, for as long as every file and folder behind it is unchanged. */
#pragma once

#include "core/toolkit/toolkit.h"

/* Fills an identified toolkit from the cache. False, with nothing changed, if there is no valid entry. */
bool cu_examined_cache_load(const CuContext *context, CuToolkit *toolkit);
/* IDENTIFIED is the version that the toolkit had before it was examined. */
void cu_examined_cache_save(const CuContext *context, const CuToolkit *toolkit, CuVersion identified);
