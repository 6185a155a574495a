#include "tui/render/bench_json.h"

#include "core/base/text.h"
#include "tui/render/findings.h"

static json_t *fault_json(const CuContext *context, CuFinding *fault) {
    if (!fault)
        return json_null();
    g_autoptr(GPtrArray) alone = cu_findings_new();
    cu_findings_append(alone, cu_finding_ref(fault));
    g_autoptr(json_t) findings = cu_render_findings_json(context, alone);
    const json_t *fix = json_object_get(json_array_get(findings, 0), "fix");
    return json_pack("{ss so sO sO}", "code", cu_code_name(fault->code), "cause",
                     cu_json_text(fault->summary), "fix", json_object_get(fix, "text"), "steps",
                     json_object_get(fix, "steps"));
}

static json_t *run_json(const CuContext *context, const CuRun *run) {
    json_t *ceilings = json_object();
    for (CuCeiling ceiling = 0; ceiling < CU_CEILING_COUNT; ceiling++)
        json_object_set_new(ceilings, cu_ceiling_name(ceiling), cu_figure_json(cu_run_ceiling(run, ceiling)));
    json_t *libraries = json_array();
    CU_EACH (const CuLoadedLibrary *, library, run->libraries)
        json_array_append_new(libraries, json_pack("{ss ss? ss?}", "name", library->name, "path",
                                                   library->path, "version", library->version));
    json_t *busy = run->gpu ? json_boolean(run->company != CU_UNDISTURBED) : NULL;
    json_t *buffer_bytes = run->gpu ? json_integer((json_int_t)run->buffer_bytes) : NULL;
    return json_pack("{ss si so so so so so? so? so so so}", "toolkit", run->toolkit, "gpu_index",
                     run->gpu_index, "version", cu_json_version(run->version), "driver",
                     cu_json_text(run->driver), "gpu", cu_json_text(run->gpu), "gpu_uuid",
                     cu_json_text(run->gpu_uuid), "gpu_was_busy", busy, "buffer_bytes", buffer_bytes,
                     "ceilings", ceilings, "libraries", libraries, "fault", fault_json(context, run->fault));
}

static json_t *difference_json(CuDifference difference) {
    return json_pack("{sf sf ss}", "percent", difference.percent, "noise_percent", difference.noise,
                     "verdict", cu_verdict_name(difference.verdict));
}

/* Without a figure, all that goes with one is null. */
static void set_number(json_t *object, const CuResult *result, const char *key, double number) {
    json_object_set_new(object, key, cu_result_has_figure(result) ? json_real(number) : json_null());
}

/* A LIMIT of 0 is unknown. */
static void set_limit(json_t *object, const CuResult *result, const char *key, const char *share_key,
                      double limit) {
    json_object_set_new(object, key, limit > 0 ? json_real(limit) : json_null());
    json_object_set_new(object, share_key,
                        limit > 0 ? json_real(100 * result->figure.median / limit) : json_null());
}

json_t *cu_render_result_json(const CuContext *context, const CuRun *run, const CuResult *result) {
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    const bool verified = cu_result_has_figure(result);
    json_t *object = json_pack("{ss so ss}", "toolkit", run->toolkit, "version",
                               cu_json_version(run->version), "case", cu_case_name(result->which).text);
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++) {
        const CuLabel choice = cu_case_choice(result->which, knob);
        if (*choice.text)
            json_object_set_new(object, cu_knob_name(knob), json_string(choice.text));
    }
    set_number(object, result, "gb_per_s", result->figure.median);
    set_number(object, result, "spread_percent", result->figure.spread);
    if (workload->unit)
        set_number(object, result, workload->unit_key, cu_result_rate(result));
    json_object_set_new(object, "ceiling", cu_json_text(cu_ceiling_name(workload->ceiling)));
    set_limit(object, result, "ceiling_gb_per_s", "percent_of_ceiling", result->ceiling.median);
    if (cu_figure_is_unsteady(result->ceiling) || cu_result_bound_is_disturbed(result))
        json_object_set_new(object, "percent_of_ceiling", json_null());
    const double bound = verified ? cu_result_bound(result) : 0;
    json_object_set_new(
        object, "bound",
        cu_json_text(bound > 0 ? cu_bound_name(result->bound, workload->ceiling).text : NULL));
    set_limit(object, result, "bound_gb_per_s", "percent_of_bound", bound);
    json_object_set_new(object, "gpu_index", json_integer(run->gpu_index));
    json_object_set_new(object, "checks", json_integer(result->checks));
    json_object_set_new(object, "verified", json_boolean(verified));
    json_object_set_new(object, "check", cu_json_text(verified ? result->check : NULL));
    json_object_set_new(object, "method", cu_json_text(verified ? result->method : NULL));
    json_object_set_new(object, "library_version",
                        cu_json_text(cu_run_library(run, workload->library).version));
    json_object_set(object, "best_kept", result->best ? result->best->record : json_null());
    CuDifference change;
    json_object_set_new(object, "change",
                        cu_result_change(run, result, &change) ? difference_json(change) : json_null());
    json_object_set_new(object, "fault", fault_json(context, result->fault));
    return object;
}

static json_t *standing_json(const GPtrArray *runs, guint index) {
    const CuStanding standing = cu_race_standing(runs, index);
    json_t *behind = json_object();
    CU_EACH (const CuRun *, run, runs)
        if (run != standing.leader && cu_result_has_figure(cu_run_result(run, index)))
            json_object_set_new(behind, run->toolkit,
                                difference_json(cu_race_gap(run, standing.leader, index)));
    return json_pack("{ss ss? so}", "case", cu_case_name(cu_run_result(runs->pdata[0], index)->which).text,
                     "winner", standing.decided ? standing.leader->toolkit : NULL, "against_fastest", behind);
}

/* A skipped case is left out, unless there is no other. */
static json_t *runs_json(const CuContext *context, const GPtrArray *all) {
    json_t *results = json_array();
    json_t *runs = json_array();
    CU_EACH (const CuRun *, run, all) {
        json_array_append_new(runs, run_json(context, run));
        CU_EACH (const CuResult *, result, run->results)
            if (!cu_result_is_skipped(result) || cu_run_has_only_faults(run))
                json_array_append_new(results, cu_render_result_json(context, run, result));
    }
    return json_pack("{so so s[]}", "results", results, "runs", runs, "race");
}

json_t *cu_render_bench_json(const CuBench *bench) {
    json_t *document = runs_json(bench->context, bench->runs);
    const CuRun *first = bench->runs->pdata[0];
    for (guint i = 0; bench->runs->len > 1 && i < first->results->len; i++)
        json_array_append_new(json_object_get(document, "race"), standing_json(bench->runs, i));
    return document;
}

json_t *cu_render_survey_json(const CuSurvey *survey) {
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    g_autoptr(GPtrArray) findings = cu_survey_findings(survey);
    json_t *document = runs_json(survey->context, runs);
    for (guint i = 0; i < runs->len; i++) {
        const CuRun *run = runs->pdata[i];
        json_t *object = json_array_get(json_object_get(document, "runs"), i);
        json_object_set_new(object, "reading", cu_reading_json(&run->reading));
        json_object_set_new(object, "speed_judged", json_boolean(run->gpu && !cu_run_disturbance(run)));
        json_object_set_new(object, "verdict", json_string(cu_health_name(cu_run_health(runs, run))));
    }
    json_object_set_new(document, "findings", cu_render_findings_json(survey->context, findings));
    json_object_set_new(document, "verdict", json_string(cu_health_name(cu_survey_health(survey))));
    return document;
}

json_t *cu_render_kept_json(const GPtrArray *kept) {
    json_t *records = json_array();
    CU_EACH (const CuKept *, each, kept)
        json_array_append(records, each->record);
    return json_pack("{so}", "kept", records);
}
