#include "core/cluster/snapshot.h"

#include "core/base/text.h"
#include "core/doctor/doctor.h"
#include "gpu/bench.h"
#include "tui/cli/output.h"

/* What could not be measured goes into the state, where it sets the node apart. */
static json_t *measure(const CuMachine *machine, json_t *state) {
    g_autoptr(GError) error = NULL;
    g_autoptr(CuRun) run =
        machine->active ? cu_bench_default(machine->inventory->context, machine->active, &error) : NULL;
    json_t *rates = json_object();
    if (!run) {
        const char *cause = error ? error->message : "no toolkit is active";
        cu_say("no throughput: %s", cause);
        cu_snapshot_put(machine->inventory->context, state, "throughput", "all", cause);
        return rates;
    }
    CU_EACH (const CuResult *, result, run->results) {
        const CuLabel workload = cu_case_choice(result->which, CU_KNOB_WORKLOAD);
        if (cu_result_has_figure(result))
            json_object_set_new(rates, workload.text, json_real(result->figure.median));
        else
            cu_snapshot_put(machine->inventory->context, state, "throughput", workload.text,
                            "failed: see `cuenv bench`");
    }
    return rates;
}

static CuExit run(CuCall *call, GError **error) {
    g_autoptr(CuMachine) machine = cu_machine_load(call->context);
    g_autoptr(GPtrArray) findings = cu_doctor_examine(machine->inventory, NULL, error);
    if (!findings)
        return CU_EXIT_FAILED;
    g_autoptr(json_t) state = cu_snapshot_state(machine, findings);
    g_autoptr(json_t) rates = cu_call_has(call, "throughput") ? measure(machine, state) : NULL;
    g_autofree char *line = cu_snapshot_line(call->context, state, rates);
    /* In one write, so that tasks that share a pipe do not cut into each other's lines. */
    g_autofree char *whole = g_strconcat(line, "\n", NULL);
    setvbuf(stdout, NULL, _IONBF, 0);
    fputs(whole, stdout);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_snapshot = {
    .name = "snapshot",
    .arguments = "",
    .summary = "Print this machine's state on one line",
    .example = "cuenv snapshot > mine.json",
    .options = (const CuOption[]){{"throughput", NULL, "also measure the active toolkit on the GPU"},
                                  {"json", NULL, "the same: a snapshot is JSON"},
                                  {0}},
    .run = run,
};
