#include "gpu/health.h"

#include "core/base/text.h"

#define add_finding(findings, ...) cu_findings_append(findings, cu_gpu_finding_new(__VA_ARGS__))

static void judge_link(GPtrArray *findings, guint gpu, const double *values) {
    const double generation = values[CU_METRIC_LINK_GENERATION];
    const double width = values[CU_METRIC_LINK_WIDTH];
    const double best_generation = values[CU_METRIC_BEST_LINK_GENERATION];
    const double best_width = values[CU_METRIC_BEST_LINK_WIDTH];
    if (generation > 0 && width > 0 && (generation < best_generation || width < best_width))
        add_finding(findings, CU_CODE_LINK_NARROWED,
                    "GPU %u has a link of PCIe %.0f x%.0f under load, and could have %.0f x%.0f.", gpu,
                    generation, width, MAX(best_generation, generation), MAX(best_width, width))
            ->severity = CU_SEVERITY_WARNING;
}

static void judge_memory(GPtrArray *findings, guint gpu, const double *values) {
    static const struct {
        CuMetric metric;
        const char *name;
    } counters[] = {{CU_METRIC_UNCORRECTED_ERRORS, "uncorrected ECC errors"},
                    {CU_METRIC_CORRECTED_ERRORS, "corrected ECC errors"},
                    {CU_METRIC_RETIRED_PAGES, "retired pages"},
                    {CU_METRIC_REMAPPED_ROWS, "remapped rows"},
                    {CU_METRIC_REMAP_FAILURES, "failures to remap a row"}};
    g_autoptr(GPtrArray) counts = cu_strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        if (values[counters[i].metric] > 0)
            cu_strings_add(counts, "%s: %.0f", counters[i].name, values[counters[i].metric]);
    if (counts->len == 0)
        return;
    g_autofree char *text = cu_strings_join(counts, "; ");
    CuFinding *finding =
        add_finding(findings, CU_CODE_MEMORY_ERRORS, "GPU %u has had errors in its memory (%s).", gpu, text);
    if (values[CU_METRIC_UNCORRECTED_ERRORS] <= 0 && values[CU_METRIC_REMAP_FAILURES] <= 0)
        finding->severity = CU_SEVERITY_WARNING;
}

void cu_health_judge_reading(GPtrArray *findings, guint gpu, const CuReading *reading, bool under_load) {
    if (reading->lost) {
        add_finding(findings, CU_CODE_GPU_LOST, "GPU %u no longer answers: it may have fallen off the bus.",
                    gpu);
        return;
    }
    judge_memory(findings, gpu, reading->values);
    if (cu_reading_is_throttled(reading)) {
        g_autoptr(GPtrArray) reasons = cu_reading_throttles(reading);
        g_autofree char *text = cu_strings_join(reasons, ", ");
        add_finding(findings, CU_CODE_GPU_THROTTLED, "GPU %u is throttled (%s).", gpu, text)->severity =
            CU_SEVERITY_WARNING;
    }
    if (under_load)
        judge_link(findings, gpu, reading->values);
}

static bool is_well_below(const CuResult *result, double rate, double base) {
    const int allowed =
        cu_case_is(result->which, CU_WORKLOAD_TRANSFER) ? CU_SLOW_TRANSFER_PERCENT : CU_SLOW_PERCENT;
    return 100 * rate < (100 - allowed) * base;
}

double cu_health_faster_neighbours(const GPtrArray *runs, const CuRun *run, guint index) {
    const CuResult *result = cu_run_result(run, index);
    /* Pairs of GPUs are joined in different ways by design. */
    if (cu_run_disturbance(run) || !cu_result_has_figure(result) ||
        result->which.choice[CU_KNOB_DIRECTION] == CU_DIRECTION_PEER)
        return 0;
    g_autofree double *rates = g_new(double, runs->len);
    size_t count = 0;
    CU_EACH (const CuRun *, other, runs) {
        const bool is_alike = other != run && !cu_run_disturbance(other) &&
                              g_strcmp0(other->gpu, run->gpu) == 0 &&
                              other->buffer_bytes == run->buffer_bytes;
        if (is_alike && cu_result_has_figure(cu_run_result(other, index)))
            rates[count++] = cu_run_result(other, index)->figure.median;
    }
    const double median = count ? cu_figure_of(rates, count).median : 0;
    return is_well_below(result, result->figure.median, median) ? median : 0;
}

static void judge_speed(GPtrArray *findings, const GPtrArray *runs, const CuRun *run) {
    if (cu_run_disturbance(run))
        return;
    g_autoptr(CuFinding) finding =
        cu_gpu_finding_new(CU_CODE_GPU_SLOW, "GPU %u is slower than it should be.", run->gpu_index);
    finding->severity = CU_SEVERITY_WARNING;
    for (guint i = 0; i < run->results->len; i++) {
        const CuResult *result = cu_run_result(run, i);
        const CuLabel name = cu_case_name(result->which);
        const double neighbours = cu_health_faster_neighbours(runs, run, i);
        if (neighbours > 0)
            cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s is %.0f%% below the other GPUs.", name.text,
                                100 * (1 - result->figure.median / neighbours));
        if (cu_result_drop(result) > CU_DROP_PERCENT)
            cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s slowed by %.0f%% during the burn-in.",
                                name.text, cu_result_drop(result));
        /* Kept figures come from a cool GPU, so a burn-in's later ones are not set against them. */
        if (result->best && cu_result_has_figure(result) &&
            is_well_below(result, result->first.median, result->best->figure.median))
            cu_finding_add_fact(finding, CU_FROM_MACHINE, "%s is %.0f%% below this GPU's best.", name.text,
                                100 * (1 - result->first.median / result->best->figure.median));
    }
    if (finding->facts->len)
        cu_findings_append(findings, g_steal_pointer(&finding));
}

bool cu_health_blames_gpu(const CuFinding *fault) {
    return fault && (fault->code == CU_CODE_WRONG_RESULT || fault->code == CU_CODE_CALL_FAILED ||
                     fault->code == CU_CODE_WORKER_HUNG || fault->code == CU_CODE_WORKER_CRASHED ||
                     fault->code == CU_CODE_DRIVER_STUCK);
}

static void judge_faults(GPtrArray *findings, const CuRun *run) {
    if (cu_health_blames_gpu(run->fault))
        add_finding(findings, run->fault->code, "GPU %u: %s", run->gpu_index, run->fault->summary);
    CU_EACH (const CuResult *, result, run->results)
        if (result->fault != run->fault && cu_health_blames_gpu(result->fault))
            add_finding(findings, result->fault->code, "GPU %u, %s: %s", run->gpu_index,
                        cu_case_name(result->which).text, result->fault->summary);
}

static bool has_figure(const CuRun *run) {
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result))
            return true;
    return false;
}

GPtrArray *cu_health_findings(const GPtrArray *runs, const CuRun *run) {
    GPtrArray *findings = cu_findings_new();
    if (!run->reading.lost)
        judge_faults(findings, run);
    cu_health_judge_reading(findings, run->gpu_index, &run->reading, has_figure(run));
    judge_speed(findings, runs, run);
    return findings;
}

GPtrArray *cu_survey_findings(const CuSurvey *survey) {
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    GPtrArray *findings = cu_findings_new();
    CU_EACH (const CuRun *, run, runs)
        g_ptr_array_extend_and_steal(findings, cu_health_findings(runs, run));
    return findings;
}

CuHealth cu_run_health(const GPtrArray *runs, const CuRun *run) {
    g_autoptr(GPtrArray) findings = cu_health_findings(runs, run);
    if (findings->len)
        return CU_HEALTH_BAD;
    CU_EACH (const CuResult *, result, run->results)
        if (!cu_result_has_figure(result) && !cu_result_is_skipped(result))
            return CU_HEALTH_UNKNOWN;
    return has_figure(run) ? CU_HEALTH_GOOD : CU_HEALTH_UNKNOWN;
}

CuHealth cu_survey_health(const CuSurvey *survey) {
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    /* With a monitor left, the GPUs were never counted. */
    CuHealth health = survey->monitor ? CU_HEALTH_UNKNOWN : CU_HEALTH_GOOD;
    CU_EACH (const CuRun *, run, runs) {
        const CuHealth own = cu_run_health(runs, run);
        if (own != CU_HEALTH_GOOD && health != CU_HEALTH_BAD)
            health = own;
    }
    return health;
}

const char *cu_health_name(CuHealth health) {
    static const char *const names[] = {"healthy", "unhealthy", "unknown"};
    return names[health];
}
