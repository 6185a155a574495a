#include "gpu/run.h"

#include "core/base/text.h"

static void free_result(CuResult *result) {
    g_clear_pointer(&result->fault, cu_fault_free);
    json_decref(result->facts);
    json_decref(result->best);
    g_free(result);
}

CuRun *cu_run_new(const CuToolkit *toolkit, const char *driver_version) {
    CuRun *run = g_new(CuRun, 1);
    *run = (CuRun){.toolkit = g_strdup(toolkit->id),
                   .title = cu_toolkit_describe(toolkit),
                   .version = toolkit->version,
                   .driver = g_strdup(driver_version),
                   .paths = json_object(),
                   .libraries = json_array(),
                   .results = g_ptr_array_new_with_free_func((GDestroyNotify)free_result)};
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        if (cu_component(id)->library && toolkit->parts[id].library_path)
            json_object_set_new(run->paths, cu_component(id)->name,
                                cu_json_text(toolkit->parts[id].library_path));
    return run;
}

void cu_run_free(CuRun *run) {
    g_free(run->toolkit);
    g_free(run->title);
    g_free(run->driver);
    g_free(run->gpu);
    g_free(run->gpu_uuid);
    json_decref(run->paths);
    json_decref(run->libraries);
    g_clear_pointer(&run->fault, cu_fault_free);
    g_ptr_array_unref(run->results);
    g_free(run);
}

void cu_run_select(CuRun *run, const CuCaseSet *selection) {
    g_autoptr(GArray) cases = cu_case_set_cases(selection);
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)free_result);
    for (guint i = 0; i < cases->len; i++) {
        CuResult *result = g_new0(CuResult, 1);
        result->which = g_array_index(cases, CuCase, i);
        CuResult *old = cu_run_find(run, cu_case_name(result->which).text);
        if (old) {
            *result = *old;
            *old = (CuResult){.which = old->which};
        }
        g_ptr_array_add(results, result);
    }
    g_ptr_array_unref(run->results);
    run->results = results;
}

CuResult *cu_run_find(const CuRun *run, const char *case_name) {
    CU_EACH (CuResult *, result, run->results)
        if (g_strcmp0(cu_case_name(result->which).text, case_name) == 0)
            return result;
    return NULL;
}

bool cu_run_is_settled(const CuRun *run) {
    CU_EACH (const CuResult *, result, run->results)
        if (!result->fault && !cu_result_has_figure(result))
            return false;
    return true;
}

const json_t *cu_run_library(const CuRun *run, CuComponentId id) {
    for (size_t i = 0; i < json_array_size(run->libraries); i++)
        if (g_strcmp0(cu_json_get_text(json_array_get(run->libraries, i), "name"), cu_component(id)->name) ==
            0)
            return json_array_get(run->libraries, i);
    return NULL;
}

CuFigure cu_run_ceiling(const CuRun *run, CuCeiling ceiling) {
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result) && cu_case_facts(result->which)->ceiling == ceiling)
            return result->ceiling;
    return (CuFigure){0};
}

static json_t *number_json(bool known, double number) {
    return known ? json_real(number) : json_null();
}

json_t *cu_run_json(const CuRun *run) {
    json_t *ceilings = json_object();
    for (CuCeiling ceiling = 0; ceiling < CU_CEILING_COUNT; ceiling++)
        json_object_set_new(ceilings, cu_ceiling_name(ceiling), cu_figure_json(cu_run_ceiling(run, ceiling)));
    return json_pack("{ss so so so so so so so sO so}", "toolkit", run->toolkit, "version",
                     cu_json_version(run->version), "driver", cu_json_text(run->driver), "gpu",
                     cu_json_text(run->gpu), "gpu_uuid", cu_json_text(run->gpu_uuid), "gpu_was_busy",
                     run->gpu ? json_boolean(run->busy) : json_null(), "buffer_bytes",
                     run->gpu ? json_integer((json_int_t)run->buffer_bytes) : json_null(), "ceilings",
                     ceilings, "libraries", run->libraries, "fault", cu_fault_json(run->fault));
}

bool cu_result_has_figure(const CuResult *result) {
    return result->figure.median > 0;
}

double cu_result_percent_of_ceiling(const CuResult *result) {
    return 100 * result->figure.median / result->ceiling.median;
}

double cu_result_rate(const CuResult *result) {
    return result->figure.median * json_number_value(json_object_get(result->facts, "operations")) /
           json_number_value(json_object_get(result->facts, "bytes"));
}

bool cu_result_change(const CuRun *run, const CuResult *result, CuDifference *change) {
    if (!result->best || run->busy || !cu_result_has_figure(result))
        return false;
    *change = cu_figure_compare(result->figure, cu_figure_of_json(result->best));
    return true;
}

static json_t *difference_json(CuDifference difference) {
    return json_pack("{sf sf ss}", "percent", difference.percent, "noise_percent", difference.noise,
                     "verdict", cu_verdict_name(difference.verdict));
}

json_t *cu_result_json(const CuRun *run, const CuResult *result) {
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    const bool known = cu_result_has_figure(result);
    const json_t *facts = known ? result->facts : NULL;
    CuDifference change;
    json_t *object = json_pack("{ss so ss}", "toolkit", run->toolkit, "version",
                               cu_json_version(run->version), "case", cu_case_name(result->which).text);
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++)
        if (*cu_case_choice(result->which, knob).text)
            json_object_set_new(object, cu_knob_name(knob),
                                json_string(cu_case_choice(result->which, knob).text));
    g_autoptr(json_t) rest = json_pack(
        "{so so so ss so so sb ss? ss? ss? sO? so so}", "gb_per_s", number_json(known, result->figure.median),
        "spread_percent", number_json(known, result->figure.spread), workload->unit_key,
        number_json(known, known ? cu_result_rate(result) : 0), "ceiling", cu_ceiling_name(workload->ceiling),
        "ceiling_gb_per_s", number_json(known, result->ceiling.median), "percent_of_ceiling",
        number_json(known, known ? cu_result_percent_of_ceiling(result) : 0), "verified", known, "check",
        cu_json_get_text(facts, "check"), "method", cu_json_get_text(facts, "method"), "library_version",
        cu_json_get_text(cu_run_library(run, workload->library), "version"), "best_kept", result->best,
        "change", cu_result_change(run, result, &change) ? difference_json(change) : json_null(), "fault",
        cu_fault_json(result->fault));
    json_object_update(object, rest);
    return object;
}

static CuFigure figure_at(const CuRun *run, guint index) {
    return ((const CuResult *)run->results->pdata[index])->figure;
}

CuStanding cu_race_standing(const GPtrArray *runs, guint index) {
    CuStanding standing = {0};
    CU_EACH (const CuRun *, run, runs) {
        standing.figures += figure_at(run, index).median > 0;
        if (figure_at(run, index).median > (standing.leader ? figure_at(standing.leader, index).median : 0))
            standing.leader = run;
    }
    standing.decided = standing.leader && standing.figures > 1;
    CU_EACH (const CuRun *, run, runs)
        if (standing.decided && run != standing.leader && figure_at(run, index).median > 0)
            standing.decided =
                cu_figure_compare(figure_at(run, index), figure_at(standing.leader, index)).verdict !=
                CU_VERDICT_SAME;
    return standing;
}

json_t *cu_race_json(const GPtrArray *runs) {
    const GPtrArray *results = ((const CuRun *)runs->pdata[0])->results;
    json_t *race = json_array();
    for (guint i = 0; runs->len > 1 && i < results->len; i++) {
        const CuStanding standing = cu_race_standing(runs, i);
        json_t *behind = json_object();
        CU_EACH (const CuRun *, run, runs)
            if (standing.leader && run != standing.leader && figure_at(run, i).median > 0)
                json_object_set_new(
                    behind, run->toolkit,
                    difference_json(cu_figure_compare(figure_at(run, i), figure_at(standing.leader, i))));
        json_array_append_new(
            race,
            json_pack("{ss ss? so}", "case", cu_case_name(((const CuResult *)results->pdata[i])->which).text,
                      "winner", standing.leader && standing.decided ? standing.leader->toolkit : NULL,
                      "against_fastest", behind));
    }
    return race;
}
