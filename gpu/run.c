#include "gpu/run.h"

#include "core/base/text.h"

/* No case is this far above a bound that was measured well. */
enum { IMPOSSIBLE_SHARE_PERCENT = 105 };

static void free_result(CuResult *result) {
    g_clear_pointer(&result->fault, cu_finding_unref);
    g_free(result);
}

static void free_library(void *data) {
    CuLoadedLibrary *library = data;
    g_free(library->name);
    g_free(library->path);
    g_free(library->version);
    g_free(library);
}

CuRun *cu_run_new(const CuToolkit *toolkit, const char *driver_version) {
    CuRun *run = g_new(CuRun, 1);
    *run = (CuRun){.toolkit = g_strdup(toolkit->id),
                   .title = cu_toolkit_describe(toolkit),
                   .version = toolkit->version,
                   .driver = g_strdup(driver_version),
                   .reading = cu_reading_unknown(),
                   .paths = json_object(),
                   .libraries = g_ptr_array_new_with_free_func(free_library),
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
    g_ptr_array_unref(run->libraries);
    g_clear_pointer(&run->fault, cu_finding_unref);
    g_ptr_array_unref(run->results);
    g_free(run);
}

void cu_run_set_cases(CuRun *run, const CuCaseSet *case_set) {
    g_autoptr(GArray) cases = cu_case_set_cases(case_set);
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

bool cu_run_has_only_faults(const CuRun *run) {
    CU_EACH (const CuResult *, result, run->results)
        if (!result->fault)
            return false;
    return true;
}

const CuResult *cu_run_result(const CuRun *run, guint index) {
    return run->results->pdata[index];
}

CuLoadedLibrary cu_run_library(const CuRun *run, CuComponentId id) {
    CU_EACH (const CuLoadedLibrary *, library, run->libraries)
        if (g_strcmp0(library->name, cu_component(id)->name) == 0)
            return *library;
    return (CuLoadedLibrary){0};
}

CuFigure cu_run_ceiling(const CuRun *run, CuCeiling ceiling) {
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result) && cu_case_facts(result->which)->ceiling == ceiling)
            return result->ceiling;
    return (CuFigure){0};
}

CuDisturbance cu_run_disturbance(const CuRun *run) {
    if (run->company)
        return run->company;
    CU_EACH (const CuResult *, result, run->results)
        if (cu_figure_is_unsteady(result->first) || cu_figure_is_unsteady(result->figure) ||
            cu_figure_is_unsteady(result->ceiling))
            return CU_DISTURBED_UNSTEADY;
    return CU_UNDISTURBED;
}

const char *cu_disturbance_text(CuDisturbance disturbance) {
    static const char *const texts[] = {
        [CU_DISTURBED_BUSY] = "was already busy",
        [CU_DISTURBED_SHARED] = "had another program on it and may have been busy",
        [CU_DISTURBED_JOINED] = "became busy with another program partway",
        [CU_DISTURBED_UNSTEADY] = "gave unsteady figures and may have been busy"};
    return texts[disturbance];
}

bool cu_result_has_figure(const CuResult *result) {
    return result->figure.median > 0;
}

bool cu_result_is_skipped(const CuResult *result) {
    return result->fault && result->fault->code == CU_CODE_NOT_SUPPORTED;
}

bool cu_result_bound_is_disturbed(const CuResult *result) {
    const double bound = cu_bound_rate(result->bound, result->ceiling.median);
    return bound > 0 && (cu_figure_is_unsteady(result->ceiling) ||
                         100 * result->figure.median > IMPOSSIBLE_SHARE_PERCENT * bound);
}

double cu_result_bound(const CuResult *result) {
    return cu_result_bound_is_disturbed(result) ? 0 : cu_bound_rate(result->bound, result->ceiling.median);
}

void cu_result_note_turn(CuResult *result) {
    CuCourse *course = &result->course;
    const double rate = result->figure.median;
    if (!cu_result_has_figure(result) || cu_figure_is_unsteady(result->figure))
        return;
    course->peak = MAX(course->peak, rate);
    course->lasting_drop = MAX(course->lasting_drop, 100 * (1 - MAX(rate, course->latest) / course->peak));
    course->latest = rate;
}

double cu_result_drop(const CuResult *result) {
    const CuCourse *course = &result->course;
    return course->peak > 0 ? MAX(course->lasting_drop, 100 * (1 - course->latest / course->peak)) : 0;
}

double cu_result_rate(const CuResult *result) {
    return result->figure.median * result->operations_per_byte;
}

bool cu_result_change(const CuRun *run, const CuResult *result, CuDifference *change) {
    if (!result->best || cu_run_disturbance(run) || result->checks > 1 || !cu_result_has_figure(result))
        return false;
    *change = cu_figure_compare(result->figure, result->best->figure);
    return true;
}

CuDifference cu_race_gap(const CuRun *run, const CuRun *leader, guint index) {
    return cu_figure_compare(cu_run_result(run, index)->figure, cu_run_result(leader, index)->figure);
}

CuStanding cu_race_standing(const GPtrArray *runs, guint index) {
    CuStanding standing = {0};
    double fastest = 0;
    CU_EACH (const CuRun *, run, runs) {
        const CuResult *result = cu_run_result(run, index);
        if (cu_result_has_figure(result))
            standing.figures++;
        if (result->figure.median > fastest) {
            fastest = result->figure.median;
            standing.leader = run;
        }
    }
    if (!standing.leader)
        return standing;
    standing.decided = standing.figures > 1;
    CU_EACH (const CuRun *, run, runs) {
        const bool is_rival = run != standing.leader && cu_result_has_figure(cu_run_result(run, index));
        if (is_rival && cu_race_gap(run, standing.leader, index).verdict == CU_VERDICT_SAME)
            standing.decided = false;
    }
    return standing;
}
