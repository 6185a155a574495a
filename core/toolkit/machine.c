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
    machine->lacks_compiler = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    machine->gcc = cu_default_gcc_find(context);
    return machine;
}

void cu_machine_free(CuMachine *machine) {
    cu_inventory_free(machine->inventory);
    cu_driver_free(machine->driver);
    g_hash_table_unref(machine->lacks_compiler);
    cu_default_gcc_clear(&machine->gcc);
    g_free(machine);
}

bool cu_machine_lacks_compiler(const CuMachine *machine, const CuToolkit *toolkit) {
    if (!toolkit->can_compile ||
        cu_default_gcc_problem(machine->inventory->context, &machine->gcc, toolkit) == CU_HOST_FITS ||
        cu_toolkit_has_own_compiler(toolkit))
        return false;
    g_autofree char *key =
        g_strdup_printf("%s %u", cu_version_text(cu_version_series(toolkit->version)).text, toolkit->gcc_max);
    void *known = NULL;
    if (machine->lacks_compiler && g_hash_table_lookup_extended(machine->lacks_compiler, key, NULL, &known))
        return known != NULL;
    g_auto(CuHostCompiler) host = cu_host_compiler_choose(machine->inventory->context, toolkit);
    const bool lacks = cu_host_compiler_is_lacking(&host);
    if (machine->lacks_compiler)
        g_hash_table_insert(machine->lacks_compiler, g_steal_pointer(&key), GINT_TO_POINTER(lacks));
    return lacks;
}

static json_t *number_json(guint number) {
    return number ? json_integer(number) : json_null();
}

static json_t *part_json(const CuPart *part) {
    json_t *object = json_object();
    json_object_set_new(object, "header", cu_json_version(part->header));
    json_object_set_new(object, "library", cu_json_version(part->library));
    json_object_set_new(object, "soname", cu_json_text(part->soname));
    json_object_set_new(object, "status", json_string(cu_status_name(part->status)));
    json_object_set_new(object, "note", cu_json_text(part->note));
    json_object_set_new(object, "header_path", cu_json_text(part->header_path));
    json_object_set_new(object, "library_path", cu_json_text(part->library_path));
    json_object_set_new(object, "static_path", cu_json_text(part->archive_path));
    json_object_set_new(object, "stub_path", cu_json_text(part->stub_path));
    return object;
}

static json_t *components_json(const CuToolkit *toolkit) {
    json_t *components = json_object();
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        const CuPart *part = &toolkit->parts[id];
        if (part->status == CU_STATUS_ABSENT)
            continue;
        json_object_set_new(components, cu_component(id)->name, part_json(part));
    }
    return components;
}

json_t *cu_toolkit_json(const CuMachine *machine, const CuToolkit *toolkit) {
    const CuFitness fitness = cu_driver_fitness(machine->driver, toolkit->version);
    g_autofree char *architectures = cu_toolkit_architectures(toolkit);
    g_autofree char *least_driver = cu_toolkit_least_driver(toolkit);
    const char *runs = fitness.runs == CU_RUNS_UNKNOWN ? NULL : cu_runs_name(fitness.runs);
    json_t *object = json_object();
    json_object_set_new(object, "id", json_string(toolkit->id));
    json_object_set_new(object, "version", cu_json_version(toolkit->version));
    json_object_set_new(object, "origin", json_string(cu_origin_name(toolkit->origin)));
    json_object_set_new(object, "root", cu_json_text(toolkit->root));
    json_object_set_new(object, "active", json_boolean(toolkit == machine->active));
    json_object_set_new(object, "selected", json_boolean(toolkit == machine->selected));
    json_object_set_new(object, "can_compile", json_boolean(toolkit->can_compile));
    json_object_set_new(object, "needs_gcc", json_boolean(cu_machine_lacks_compiler(machine, toolkit)));
    json_object_set_new(object, "local", json_boolean(toolkit->trust == CU_TRUST_LOCAL));
    json_object_set_new(object, "runs", cu_json_text(runs));
    json_object_set_new(object, "runs_reason", cu_json_text(fitness.reason));
    json_object_set_new(object, "architectures", cu_json_text(architectures));
    json_object_set_new(object, "gcc_max", number_json(toolkit->gcc_max));
    json_object_set_new(object, "clang_max", number_json(toolkit->clang_max));
    json_object_set_new(object, "least_driver", cu_json_text(least_driver));
    json_object_set_new(object, "problems", cu_json_strings(toolkit->problems));
    json_object_set_new(object, "components", components_json(toolkit));
    return object;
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
