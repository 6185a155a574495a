/* Which library or header of which install has a symbol, a type or a file. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/inventory.h"

/* What one toolkit has of a name. Each string is NULL where it has nothing. */
typedef struct {
    const CuToolkit *toolkit;
    char *header;
    char *renamed; /* what a macro turns the name into */
    char *library; /* or any other file that is not a header */
    char *flag;
} CuOccurrence;

typedef struct {
    char *name;
    char *history; /* such as "came in CUDA 12.3", or NULL */
    GPtrArray *occurrences;
} CuFound;

/* Searches the toolkits of INVENTORY, newest first. */
CuFound *cu_find(CuInventory *inventory, const char *name);
void cu_found_free(CuFound *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuFound, cu_found_free)
json_t *cu_found_json(const CuFound *found);
