#include "core/toolkit/machine.h"

#include "core/base/text.h"
#include "core/facts/releases.h"
#include "core/toolkit/comparison.h"

CuMachine *cu_machine_load(const CuContext *context) {
    CuMachine *machine = g_new(CuMachine, 1);
    machine->inventory = cu_inventory_load_examined(context);
    machine->driver = cu_driver_load(context);
    machine->active = cu_inventory_active(machine->inventory);
    machine->selected = cu_inventory_selected(machine->inventory);
    return machine;
}

void cu_machine_free(CuMachine *machine) {
    cu_inventory_free(machine->inventory);
    cu_driver_free(machine->driver);
    g_free(machine);
}

static json_t *number_json(guint number) {
    return number ? json_integer(number) : json_null();
}

static json_t *components_json(const CuToolkit *toolkit) {
    json_t *components = json_object();
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        const CuPart *part = &toolkit->parts[id];
        if (part->status == CU_STATUS_ABSENT)
            continue;
        json_object_set_new(
            components, cu_component(id)->name,
            json_pack("{so so so ss so so so so so}", "header", cu_json_version(part->header), "library",
                      cu_json_version(part->library), "soname", cu_json_text(part->soname), "status",
                      cu_status_name(part->status), "note", cu_json_text(part->note), "header_path",
                      cu_json_text(part->header_path), "library_path", cu_json_text(part->library_path),
                      "static_path", cu_json_text(part->archive_path), "stub_path",
                      cu_json_text(part->stub_path)));
    }
    return components;
}

json_t *cu_toolkit_json(const CuMachine *machine, const CuToolkit *toolkit) {
    const CuFitness fitness = cu_driver_fitness(machine->driver, toolkit->version);
    g_autofree char *architectures = cu_toolkit_architectures(toolkit);
    g_autofree char *least_driver = cu_toolkit_least_driver(toolkit);
    return json_pack("{ss so ss so sb sb sb sb so so so so so so so so}", "id", toolkit->id, "version",
                     cu_json_version(toolkit->version), "origin", cu_origin_name(toolkit->origin), "root",
                     cu_json_text(toolkit->root), "active", toolkit == machine->active, "selected",
                     toolkit == machine->selected, "can_compile", toolkit->can_compile, "local",
                     toolkit->trust == CU_TRUST_LOCAL, "runs",
                     cu_json_text(fitness.runs ? cu_runs_name(fitness.runs) : NULL), "runs_reason",
                     cu_json_text(fitness.reason), "architectures", cu_json_text(architectures), "gcc_max",
                     number_json(toolkit->gcc_max), "clang_max", number_json(toolkit->clang_max),
                     "least_driver", cu_json_text(least_driver), "problems",
                     cu_json_strings(toolkit->problems), "components", components_json(toolkit));
}

json_t *cu_driver_json(const CuDriver *driver) {
    json_t *gpus = json_array();
    CU_EACH (const CuGpu *, gpu, driver->gpus)
        json_array_append_new(gpus, json_pack("{so so so}", "name", cu_json_text(gpu->name), "bus",
                                              cu_json_text(gpu->bus), "sm", number_json(gpu->arch)));
    /* For a driver that is newer than the table, only a lower bound is known. */
    const CuVersion exact = driver->cuda.at_least ? (CuVersion){0} : driver->cuda.series;
    return json_pack("{ss so so so so so so}", "kind", cu_driver_kind_name(driver->kind), "version",
                     cu_json_text(driver->version_text), "kernel_version",
                     cu_json_text(driver->kernel_version), "cuda", cu_json_version(exact), "cuda_at_least",
                     cu_json_version(driver->cuda.series), "library", cu_json_text(driver->library), "gpus",
                     gpus);
}
