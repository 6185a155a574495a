#include "tui/render/gpu_panel.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "tui/render/bench.h"
#include "tui/render/chart.h"

enum {
    NEAR_CEILING_PERCENT = 85,
    SHARE_WIDTH = sizeof " 100.0% of copy" - 1,
    READING_WIDTH = 28, /* a label and a value */
    BRIEF_READINGS_WIDTH = 52,
    RACE_TEXT_WIDTH = 42,
    WIDEST_RACE_GAUGE = 60,
    MIB_IN_GIB = 1024,
};

static void add_share(CuPage *page, const CuResult *result, int gauge_width) {
    const double bound = cu_result_bound(result);
    if (bound > 0) {
        const double share = result->figure.median / bound;
        const int longer_name = result->bound.passes > 1 ? (int)(sizeof "2 copies" - sizeof "copy") : 0;
        cu_render_gauge(page, MAX(gauge_width - longer_name, 0), MIN(share, 1),
                        100 * share >= NEAR_CEILING_PERCENT ? CU_ROLE_GOOD : CU_ROLE_ACCENT);
        cu_page_add(page, CU_ROLE_PLAIN, " ");
    }
    cu_render_share(page, result);
    cu_page_end(page);
}

static void add_rates(CuPage *page, const CuRun *run, const CuResult *result) {
    CuDifference change;
    cu_page_add(page, CU_ROLE_STRONG, "%s GB/s ", cu_rate_text(result->figure.median).text);
    cu_page_add(page, CU_ROLE_DIM, "%s  ", cu_spread_text(result->figure.spread).text);
    cu_page_add(page, CU_ROLE_GOOD, "%s verified", cu_sign(CU_SIGN_OK));
    cu_page_end(page);
    add_share(page, result, page->width - SHARE_WIDTH);
    cu_page_add(page, CU_ROLE_PLAIN, "%s %s", cu_rate_text(cu_result_rate(result)).text,
                cu_case_facts(result->which)->unit);
    if (cu_result_change(run, result, &change) && change.verdict != CU_VERDICT_SAME)
        cu_page_add(page, cu_verdict_role(change.verdict), "  %+.0f%% on kept", change.percent);
    cu_page_end(page);
}

void cu_render_lane(CuPage *page, const CuContext *context, const CuRun *run, const CuResult *result) {
    const CuWorkloadFacts *workload = cu_case_facts(result->which);
    const char *path = cu_run_library(run, workload->library).path;
    g_autofree char *brief = cu_context_abbreviate(context, path ? path : "unknown");
    add_rates(page, run, result);
    cu_page_line(page, CU_ROLE_DIM, "%s", result->method);
    cu_page_line(page, CU_ROLE_DIM, "%s ceiling %s GB/s %s", cu_ceiling_name(workload->ceiling),
                 cu_rate_text(result->ceiling.median).text, cu_spread_text(result->ceiling.spread).text);
    cu_page_line(page, CU_ROLE_DIM, "%s", result->check);
    cu_render_change(page, run, result, true);
    cu_page_line(page, CU_ROLE_DIM, "%s", cu_text_width(brief) > page->width ? cu_path_name(brief) : brief);
}

static void add_label(CuPage *page, const char *label, bool brief) {
    if (brief)
        cu_page_add(page, CU_ROLE_DIM, "%s%s ", page->column > 0 ? "  " : "", label);
    else
        cu_page_label(page, label);
}

static void add_loads(CuPage *page, const CuReading *reading, bool brief) {
    const double *values = reading->values;
    const struct {
        const char *label;
        double value;
        double limit;
        const char *format;
    } loads[] = {
        {"use", values[CU_METRIC_UTILISATION], 100, " %3.0f%%"},
        {"memory", values[CU_METRIC_MEMORY_USED] / MIB_IN_GIB, values[CU_METRIC_MEMORY_TOTAL] / MIB_IN_GIB,
         " %.1f/%.0f GiB"},
        {"power", values[CU_METRIC_POWER], values[CU_METRIC_POWER_LIMIT],
         values[CU_METRIC_POWER_LIMIT] > 0 ? " %3.0f/%.0f W" : " %3.0f W"},
    };
    const int width = MAX(brief ? (page->width - BRIEF_READINGS_WIDTH) / 3 : page->width - READING_WIDTH, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        add_label(page, loads[i].label, brief);
        if (loads[i].value >= 0 && loads[i].limit > 0)
            cu_render_gauge(page, width, loads[i].value / loads[i].limit, CU_ROLE_ACCENT);
        if (loads[i].value >= 0)
            cu_page_add(page, CU_ROLE_PLAIN, loads[i].format, loads[i].value, loads[i].limit);
        else
            cu_page_add(page, CU_ROLE_PLAIN, "unknown");
        if (!brief || i + 1 == G_N_ELEMENTS(loads))
            cu_page_end(page);
    }
}

static void add_throttles(CuPage *page, const CuReading *reading, bool brief) {
    g_autoptr(GPtrArray) reasons = cu_reading_throttles(reading);
    g_autofree char *text = reasons ? cu_strings_join(reasons, ", ") : g_strdup("unknown");
    add_label(page, "throttle", brief);
    cu_page_add(page, cu_reading_is_throttled(reading) ? CU_ROLE_WARN : CU_ROLE_PLAIN, "%s",
                *text ? text : "none");
    cu_page_end(page);
}

void cu_render_reading(CuPage *page, const CuReading *reading, bool brief) {
    const struct {
        const char *label;
        CuMetric metric;
        const char *unit;
    } sensors[] = {
        {"temp", CU_METRIC_TEMPERATURE, cu_text_is_unicode() ? "°C" : " C"},
        {brief ? "SM" : "SM clock", CU_METRIC_SM_CLOCK, " MHz"},
        {brief ? "mem" : "mem clock", CU_METRIC_MEMORY_CLOCK, " MHz"},
    };
    add_loads(page, reading, brief);
    for (size_t i = 0; i < G_N_ELEMENTS(sensors); i++) {
        const double value = reading->values[sensors[i].metric];
        add_label(page, sensors[i].label, brief);
        cu_page_add(page, CU_ROLE_PLAIN, value < 0 ? "unknown" : "%.0f%s", value, sensors[i].unit);
        if (!brief)
            cu_page_end(page);
    }
    add_throttles(page, reading, brief);
}

void cu_render_race_gauges(CuPage *page, const GPtrArray *runs) {
    const GPtrArray *cases = ((const CuRun *)runs->pdata[0])->results;
    for (guint i = 0; i < cases->len; i++) {
        if (!cu_race_standing(runs, i).leader)
            continue;
        cu_page_line(page, CU_ROLE_STRONG, "%s",
                     cu_case_name(((const CuResult *)cases->pdata[i])->which).text);
        CU_EACH (const CuRun *, run, runs) {
            if (!cu_result_has_figure(run->results->pdata[i]))
                continue;
            cu_page_add(page, CU_ROLE_PLAIN, "%-8s", cu_version_text(run->version).text);
            cu_page_add(page, CU_ROLE_DIM, "%-19s", run->toolkit);
            add_share(page, run->results->pdata[i], MIN(page->width - RACE_TEXT_WIDTH, WIDEST_RACE_GAUGE));
        }
    }
}

void cu_render_run_faults(CuPage *page, const CuContext *context, const CuRun *run) {
    if (run->fault) {
        cu_render_fault(page, context, run->fault);
        return;
    }
    CU_EACH (const CuResult *, result, run->results)
        if (result->fault)
            cu_render_fault(page, context, result->fault);
}
