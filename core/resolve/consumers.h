/* The toolkit that each build tool and framework would take in this shell and folder, and why. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/inventory.h"

typedef struct {
    const char *name; /* "shell", "cmake", "pytorch", "loader" and so on */
    const char *title;
    const char *order;        /* the tool's search order, for people */
    const CuToolkit *toolkit; /* NULL if it would take none, or one that is not a toolkit */
    char *path;               /* the file or folder that it would take, or NULL */
    char *reason;             /* the rule that decided */
    bool fixed;               /* no variable can change it */
    bool disagrees;           /* with the first consumer that has a toolkit */
} CuConsumer;

/* A CuConsumer for each tool, whether or not it is installed. The shell is the first. */
GPtrArray *cu_consumers_predict(CuInventory *inventory);
json_t *cu_consumers_json(const GPtrArray *consumers);
