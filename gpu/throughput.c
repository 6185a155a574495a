#include "gpu/throughput.h"

#include "core/base/text.h"
#include "core/cluster/fleet.h"
#include "core/cluster/snapshot.h"
#include "gpu/health.h"

static void put_rate(json_t *rates, const CuResult *result) {
    CuRateKind kind = CU_RATE_MEMORY;
    CuLabel name = cu_case_choice(result->which, CU_KNOB_WORKLOAD);
    double rate = result->figure.median;
    if (cu_case_is(result->which, CU_WORKLOAD_GEMM)) {
        kind = CU_RATE_PRODUCT;
        name = cu_case_choice(result->which, CU_KNOB_TYPE);
        rate = cu_result_rate(result);
    } else if (cu_case_is(result->which, CU_WORKLOAD_TRANSFER)) {
        kind = CU_RATE_TRANSFER;
        name = cu_case_choice(result->which, CU_KNOB_DIRECTION);
    }
    json_t *group = json_object_get(rates, cu_rate_kinds[kind].key);
    const json_t *slowest = json_object_get(group, name.text);
    if (!slowest || rate < json_number_value(slowest))
        json_object_set_new(group, name.text, json_real(rate));
}

/* Without its figures, so that nodes with the same trouble agree. */
static void put_findings(const CuContext *context, json_t *state, const GPtrArray *runs, const CuRun *run) {
    g_autoptr(GPtrArray) findings = cu_health_findings(runs, run);
    g_autoptr(GPtrArray) codes = cu_strings_new();
    CU_EACH (const CuFinding *, finding, findings)
        if (!cu_strings_contain(codes, cu_code_name(finding->code)))
            cu_strings_add(codes, "%s", cu_code_name(finding->code));
    g_autofree char *key = g_strdup_printf("GPU %u", run->gpu_index);
    g_autofree char *text = codes->len ? cu_strings_join(codes, ", ") : NULL;
    cu_snapshot_put(context, state, "health", key, text);
}

static void put_run(const CuContext *context, json_t *state, json_t *rates, const CuRun *run) {
    const CuDisturbance disturbance = cu_run_disturbance(run);
    g_autofree char *key = g_strdup_printf("GPU %u", run->gpu_index);
    cu_snapshot_put(context, state, "throughput", key,
                    disturbance ? "busy, so its speed is not recorded" : NULL);
    CU_EACH (const CuResult *, result, run->results) {
        if (cu_result_has_figure(result) && !disturbance)
            put_rate(rates, result);
        if (!cu_result_has_figure(result) && !cu_result_is_skipped(result))
            cu_snapshot_put(context, state, "throughput",
                            cu_case_choice(result->which, CU_KNOB_WORKLOAD).text,
                            "failed: see `cuenv bench`");
    }
}

static void give_up(const CuContext *context, json_t *state, const char *cause, GError **error) {
    cu_snapshot_put(context, state, "throughput", "all", cause);
    cu_error_set(error, "no throughput: %s", cause);
}

json_t *cu_throughput_measure(const CuMachine *machine, json_t *state, GError **error) {
    const CuContext *context = machine->inventory->context;
    json_t *rates = json_object();
    for (CuRateKind kind = 0; kind < CU_RATE_KINDS; kind++)
        json_object_set_new(rates, cu_rate_kinds[kind].key, json_object());
    if (!machine->active) {
        give_up(context, state, "no toolkit is active", error);
        return rates;
    }
    const CuBenchRequest request = {.case_set = cu_case_set_of_check(), .asks_busy = true};
    g_autoptr(CuSurvey) survey = cu_survey_start(context, machine->driver, machine->active, request, true, 0);
    while (cu_survey_is_running(survey))
        cu_survey_wait(survey);
    cu_survey_stop(survey);
    cu_workers_wait();
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    bool has_figures = false;
    CU_EACH (const CuRun *, run, runs) {
        put_findings(context, state, runs, run);
        has_figures |= !cu_run_has_only_faults(run);
    }
    if (!has_figures) {
        give_up(context, state, cu_run_result(runs->pdata[0], 0)->fault->summary, error);
        return rates;
    }
    g_autoptr(GPtrArray) busy = cu_strings_new();
    CU_EACH (const CuRun *, run, runs) {
        put_run(context, state, rates, run);
        if (cu_run_disturbance(run))
            cu_strings_add(busy, "GPU %u %s", run->gpu_index, cu_disturbance_text(cu_run_disturbance(run)));
    }
    g_autofree char *causes = cu_strings_join(busy, "; ");
    if (busy->len)
        cu_error_set(error, "some throughput is not recorded: %s", causes);
    return rates;
}
