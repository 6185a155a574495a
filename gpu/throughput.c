#include "gpu/throughput.h"

#include "core/base/text.h"
#include "core/cluster/snapshot.h"
#include "gpu/bench.h"

static json_t *give_up(const CuContext *context, json_t *state, const char *cause, GError **error) {
    cu_snapshot_put(context, state, "throughput", "all", cause);
    cu_error_set(error, "no throughput: %s", cause);
    return json_object();
}

json_t *cu_throughput_measure(const CuMachine *machine, json_t *state, GError **error) {
    const CuContext *context = machine->inventory->context;
    if (!machine->active)
        return give_up(context, state, "no toolkit is active", error);
    g_autoptr(GPtrArray) toolkits = g_ptr_array_new();
    g_ptr_array_add(toolkits, (CuToolkit *)machine->active);
    const CuBenchRequest request = {.case_set = cu_case_set_default(), .asks_busy = true};
    g_autoptr(CuBench) bench = cu_bench_start(context, machine->driver, toolkits, &request);
    while (bench->run)
        cu_bench_wait(bench);
    cu_workers_wait();
    const CuRun *run = bench->runs->pdata[0];
    if (cu_run_has_only_faults(run))
        return give_up(context, state, cu_run_result(run, 0)->fault->summary, error);
    json_t *rates = json_object();
    CU_EACH (const CuResult *, result, run->results) {
        const CuLabel workload = cu_case_choice(result->which, CU_KNOB_WORKLOAD);
        if (cu_result_has_figure(result))
            json_object_set_new(rates, workload.text, json_real(result->figure.median));
        else
            cu_snapshot_put(context, state, "throughput", workload.text, "failed: see `cuenv bench`");
    }
    return rates;
}
