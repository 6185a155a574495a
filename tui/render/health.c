#include "tui/render/health.h"

#include "core/base/text.h"
#include "tui/render/bench.h"
#include "tui/render/findings.h"
#include "tui/render/table.h"

enum { MIB_IN_GIB = 1024, CASE_WIDTH = 28, GPU_COLUMN_WIDTH = 17 };

static CuLabel G_GNUC_PRINTF(2, 3) known_text(double value, const char *format, ...) {
    CuLabel label = {"?"};
    va_list arguments;
    va_start(arguments, format);
    if (value >= 0)
        g_vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

static CuLabel link_text(const double *values) {
    return known_text(MIN(values[CU_METRIC_LINK_GENERATION], values[CU_METRIC_LINK_WIDTH]), "%.0f x%.0f",
                      values[CU_METRIC_LINK_GENERATION], values[CU_METRIC_LINK_WIDTH]);
}

static CuLabel temperature_text(const double *values) {
    return known_text(values[CU_METRIC_TEMPERATURE], "%.0f%s", values[CU_METRIC_TEMPERATURE],
                      cu_text_is_unicode() ? "°C" : " C");
}

static void add_state(CuTable *table, guint gpu, const CuReading *reading) {
    g_autoptr(GPtrArray) findings = cu_findings_new();
    cu_health_judge_reading(findings, gpu, reading,
                            reading->values[CU_METRIC_UTILISATION] >= CU_BUSY_PERCENT);
    if (findings->len == 0) {
        cu_table_cell(table, CU_ROLE_GOOD, "%s",
                      reading->values[CU_METRIC_THROTTLE] < 0 ? "?" : cu_sign(CU_SIGN_OK));
        return;
    }
    const CuFinding *first = findings->pdata[0];
    cu_table_cell(table, cu_severity_role(first->severity), "%s %s", cu_sign(CU_SIGN_BAD),
                  cu_code_name(first->code));
}

void cu_render_overview(CuPage *page, const GArray *readings, guint chosen) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_NUMBER, "GPU");
    cu_table_column(table, CU_COLUMN_PATH, "NAME");
    cu_table_column(table, CU_COLUMN_NUMBER, "USE");
    cu_table_column(table, CU_COLUMN_NUMBER, "MEMORY");
    cu_table_column(table, CU_COLUMN_NUMBER, "TEMP");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "POWER");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "PCIE");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "SM CLOCK");
    cu_table_column(table, CU_COLUMN_FIXED, "STATE");
    for (guint gpu = 0; gpu < readings->len; gpu++) {
        const CuReading *reading = &g_array_index(readings, CuReading, gpu);
        const double *values = reading->values;
        const CuLabel cells[] = {
            known_text(values[CU_METRIC_UTILISATION], "%.0f%%", values[CU_METRIC_UTILISATION]),
            known_text(values[CU_METRIC_MEMORY_USED], "%.1f/%.0f GiB",
                       values[CU_METRIC_MEMORY_USED] / MIB_IN_GIB,
                       values[CU_METRIC_MEMORY_TOTAL] / MIB_IN_GIB),
            temperature_text(values),
            known_text(values[CU_METRIC_POWER], "%.0f W", values[CU_METRIC_POWER]),
            link_text(values),
            known_text(values[CU_METRIC_SM_CLOCK], "%.0f MHz", values[CU_METRIC_SM_CLOCK])};
        cu_table_cell(table, CU_ROLE_STRONG, "%s %u", gpu == chosen ? cu_sign(CU_SIGN_ACTIVE) : "", gpu);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", *reading->name ? reading->name : "unknown");
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            cu_table_cell(table, CU_ROLE_PLAIN, "%s", cells[i].text);
        add_state(table, gpu, reading);
    }
    cu_page_table(page, table);
}

static void add_figure(CuTable *table, const GPtrArray *runs, const CuRun *run, guint index) {
    const CuResult *result = cu_run_result(run, index);
    if (cu_result_is_skipped(result))
        cu_table_cell(table, CU_ROLE_DIM, "-");
    else if (result->fault)
        cu_table_cell(table, CU_ROLE_BAD, "%s", run->fault ? "-" : cu_code_name(result->fault->code));
    else if (!cu_result_has_figure(result))
        cu_table_cell(table, CU_ROLE_DIM, "not yet");
    else if (cu_health_faster_neighbours(runs, run, index) > 0)
        cu_table_cell(table, CU_ROLE_WARN, "! %s", cu_figure_text(result, result->figure).text);
    else
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", cu_figure_text(result, result->figure).text);
}

static CuRole health_role(CuHealth health) {
    static const CuRole roles[] = {
        [CU_HEALTH_GOOD] = CU_ROLE_GOOD, [CU_HEALTH_BAD] = CU_ROLE_BAD, [CU_HEALTH_UNKNOWN] = CU_ROLE_WARN};
    return roles[health];
}

/* The GPUs of BLOCK, judged against all RUNS. */
static void render_block(CuPage *page, const GPtrArray *runs, const GPtrArray *block) {
    const CuRun *first = runs->pdata[0];
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "CASE");
    CU_EACH (const CuRun *, run, block)
        cu_table_column(table, CU_COLUMN_NUMBER, known_text(0, "GPU %u", run->gpu_index).text);
    for (guint row = 0; row < first->results->len; row++) {
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", cu_case_name(cu_run_result(first, row)->which).text);
        CU_EACH (const CuRun *, run, block)
            add_figure(table, runs, run, row);
    }
    cu_table_cell(table, CU_ROLE_DIM, "PCIe link");
    CU_EACH (const CuRun *, run, block)
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", link_text(run->reading.values).text);
    cu_table_cell(table, CU_ROLE_DIM, "hottest");
    CU_EACH (const CuRun *, run, block)
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", temperature_text(run->reading.values).text);
    cu_table_cell(table, CU_ROLE_DIM, "verdict");
    CU_EACH (const CuRun *, run, block)
        cu_table_cell(table, health_role(cu_run_health(runs, run)), "%s",
                      cu_health_name(cu_run_health(runs, run)));
    cu_page_table(page, table);
    cu_page_gap(page);
}

static void render_side_by_side(CuPage *page, const GPtrArray *runs) {
    const guint per_block =
        page->width ? (guint)MAX((page->width - CASE_WIDTH) / GPU_COLUMN_WIDTH, 1) : runs->len;
    g_autoptr(GPtrArray) block = g_ptr_array_new();
    cu_page_line(page, CU_ROLE_HEADING, "%s on %u GPUs", ((const CuRun *)runs->pdata[0])->title, runs->len);
    for (guint i = 0; i < runs->len; i++) {
        g_ptr_array_add(block, runs->pdata[i]);
        if (block->len < per_block && i + 1 < runs->len)
            continue;
        render_block(page, runs, block);
        g_ptr_array_set_size(block, 0);
    }
}

static void render_alone(CuPage *page, const CuRun *run) {
    const double *values = run->reading.values;
    if (!run->gpu)
        return;
    cu_render_run_heading(page, run);
    CU_EACH (const CuResult *, result, run->results)
        if (cu_result_has_figure(result))
            cu_render_result_row(page, run, result);
    cu_page_line(
        page, CU_ROLE_DIM, "PCIe link %s, hottest %s, uncorrected ECC errors %s", link_text(values).text,
        temperature_text(values).text,
        known_text(values[CU_METRIC_UNCORRECTED_ERRORS], "%.0f", values[CU_METRIC_UNCORRECTED_ERRORS]).text);
    cu_page_gap(page);
}

/* What kept a GPU from being judged in full. A fault that several share is said once. */
static void render_gaps(CuPage *page, const CuSurvey *survey, const GPtrArray *runs) {
    g_autoptr(GPtrArray) said = g_ptr_array_new();
    CU_EACH (const CuRun *, run, runs) {
        if (cu_run_disturbance(run))
            cu_page_line(page, CU_ROLE_WARN, "GPU %u %s, so its speed is not judged.", run->gpu_index,
                         cu_disturbance_text(cu_run_disturbance(run)));
        if (run->gpu && !run->reading.lost && run->reading.values[CU_METRIC_THROTTLE] < 0)
            cu_page_line(page, CU_ROLE_WARN,
                         "NVML did not read GPU %u, so only its results and its speed are judged.",
                         run->gpu_index);
        CU_EACH (const CuResult *, result, run->results) {
            const bool is_gap = result->fault && !cu_health_blames_gpu(result->fault) &&
                                (!cu_result_is_skipped(result) || cu_run_has_only_faults(run));
            if (!is_gap || cu_strings_contain(said, result->fault->summary))
                continue;
            g_ptr_array_add(said, result->fault->summary);
            cu_render_fault(page, survey->context, result->fault);
        }
    }
    if (survey->monitor && !cu_strings_contain(said, survey->monitor->fault->summary))
        cu_render_fault(page, survey->context, survey->monitor->fault);
}

void cu_render_survey(CuPage *page, const CuSurvey *survey) {
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    if (runs->len == 1)
        render_alone(page, runs->pdata[0]);
    else
        render_side_by_side(page, runs);
    if (cu_survey_is_running(survey))
        return;
    g_autoptr(GPtrArray) findings = cu_survey_findings(survey);
    render_gaps(page, survey, runs);
    cu_page_gap(page);
    cu_render_findings(page, survey->context, findings);
}

void cu_render_verdict(CuPage *page, const CuSurvey *survey) {
    g_autoptr(GPtrArray) runs = cu_survey_runs(survey);
    g_autoptr(GPtrArray) sick = cu_strings_new();
    g_autoptr(GPtrArray) unjudged = cu_strings_new();
    guint checks = 0;
    CU_EACH (const CuRun *, run, runs) {
        if (cu_run_disturbance(run))
            cu_strings_add(unjudged, "GPU %u", run->gpu_index);
        if (cu_run_health(runs, run) == CU_HEALTH_BAD)
            cu_strings_add(sick, "GPU %u", run->gpu_index);
        CU_EACH (const CuResult *, result, run->results)
            checks += result->checks;
    }
    g_autofree char *names = cu_strings_join(sick, ", ");
    g_autofree char *busy = cu_strings_join(unjudged, ", ");
    g_autofree char *proviso = unjudged->len ? g_strdup_printf(" Speed not judged: %s.", busy) : g_strdup("");
    const CuHealth health = cu_survey_health(survey);
    if (health == CU_HEALTH_BAD)
        cu_page_line(page, health_role(health), "%s Unhealthy: %s.", cu_sign(CU_SIGN_BAD), names);
    else if (health == CU_HEALTH_GOOD)
        cu_page_line(page, health_role(health), "%s Healthy: %u %s, and %u results verified.%s",
                     cu_sign(CU_SIGN_OK), runs->len, runs->len > 1 ? "GPUs" : "GPU", checks, proviso);
    else
        cu_page_line(page, health_role(health), "No verdict: not everything could be measured.");
}
