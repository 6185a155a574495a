/* conda's sharded index (CEP 16): one small file for each package name. */
#pragma once

#include "core/base/json.h"
#include "core/install/conda/names.h"
#include "core/install/net/net.h"

/* An object from each CUDA package's URL to its record. SUBDIR ends with a slash. Fails with CU_NET_MISSING
   where the server has no such index. */
json_t *cu_shards_fetch(CuNet *net, const char *subdir, CuNameTest keeps, GError **error);

/* MessagePack as JSON, with binary values as hex digits. Of the key "shards", only CUDA's names are kept. */
json_t *cu_shards_decode(const char *bytes, size_t count, CuNameTest keeps, GError **error);
