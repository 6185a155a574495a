/* The whole machine at a glance: every toolkit, examined, and what its state is judged against. */
#pragma once

#include "core/base/json.h"
#include "core/toolkit/driver.h"
#include "core/toolkit/host_compiler.h"
#include "core/toolkit/inventory.h"

typedef struct {
    CuInventory *inventory;
    CuDriver *driver;
    const CuToolkit *active;
    const CuToolkit *selected;
    GHashTable *lacks_compiler; /* remembers cu_machine_lacks_compiler for each series and limit on gcc; may
                                   be NULL */
    CuDefaultGcc gcc;           /* may be left empty, which only costs time */
} CuMachine;

CuMachine *cu_machine_load(const CuContext *context);
void cu_machine_free(CuMachine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuMachine, cu_machine_free)

/* Whether the toolkit has an nvcc, and this machine no host compiler for it. */
bool cu_machine_lacks_compiler(const CuMachine *machine, const CuToolkit *toolkit);

json_t *cu_toolkit_json(const CuMachine *machine, const CuToolkit *toolkit);
json_t *cu_driver_json(const CuDriver *driver);
