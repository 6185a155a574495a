/* The loader's cache, /etc/ld.so.cache. */
#pragma once

#include "core/base/context.h"

/* The paths, in the loader's order, that the cache gives for this processor's libraries whose names match.
   A NAME that ends in '*' is a prefix. Empty if there is no cache that can be read. */
GPtrArray *cu_ldcache_lookup(const CuContext *context, const char *name);

/* The same in the SIZE bytes of a cache. Whatever lies outside them is passed over. */
GPtrArray *cu_ldcache_search(const char *bytes, size_t size, const char *name);
