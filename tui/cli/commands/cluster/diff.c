#include "core/base/text.h"
#include "core/cluster/difference.h"
#include "tui/cli/output.h"
#include "tui/render/table.h"

#include <unistd.h>

enum { MOST_GARBLED_SAID = 20 };

static json_t *group_json(const CuGroup *usual, const CuGroup *group) {
    g_autoptr(GArray) deviations = cu_group_deviations(usual, group);
    json_t *differences = json_array();
    for (guint i = 0; i < deviations->len; i++) {
        const CuDeviation *deviation = &g_array_index(deviations, CuDeviation, i);
        json_array_append_new(differences, json_pack("{ss ss ss? ss?}", "section", deviation->section, "key",
                                                     deviation->key, "usual", deviation->usual, "value",
                                                     deviation->value));
    }
    return json_pack("{so so}", "nodes", cu_json_strings(group->nodes), "differences", differences);
}

static void print_json(const CuFleet *fleet, const GArray *outliers) {
    json_t *groups = json_array();
    json_t *unusual = json_array();
    CU_EACH (const CuGroup *, group, fleet->groups)
        json_array_append_new(groups, group_json(fleet->groups->pdata[0], group));
    for (guint i = 0; i < outliers->len; i++) {
        const CuOutlier *outlier = &g_array_index(outliers, CuOutlier, i);
        json_array_append_new(unusual, json_pack("{so ss sf sf}", "node", cu_json_text(outlier->node),
                                                 "workload", outlier->workload, "gb_per_s", outlier->rate,
                                                 "median", outlier->median));
    }
    cu_output_json(json_pack("{so so so}", "groups", groups, "throughput", unusual, "garbled",
                             cu_json_strings(fleet->garbled)));
}

static void render_group(CuPage *page, const CuGroup *usual, const CuGroup *group) {
    g_autofree char *names = cu_nodes_fold(group->nodes);
    const guint count = group->nodes->len;
    cu_page_gap(page);
    cu_page_add(page, group == usual ? CU_ROLE_GOOD : CU_ROLE_WARN, "%u %s: ", count,
                group == usual ? (count > 1 ? "nodes agree" : "node")
                               : (count > 1 ? "nodes differ" : "node differs"));
    cu_page_line(page, CU_ROLE_STRONG, "%s", names);
    g_autoptr(GArray) deviations = cu_group_deviations(usual, group);
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_PATH, "  WHERE");
    cu_table_column(table, CU_COLUMN_FIXED, "WHAT");
    cu_table_column(table, CU_COLUMN_PROSE, "HERE, AND IN THE FIRST GROUP");
    for (guint i = 0; i < deviations->len; i++) {
        const CuDeviation *deviation = &g_array_index(deviations, CuDeviation, i);
        cu_table_cell(table, CU_ROLE_PLAIN, "  %s", deviation->section);
        cu_table_cell(table, CU_ROLE_STRONG, "%s", deviation->key);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s  (there: %s)", deviation->value ? deviation->value : "absent",
                      deviation->usual ? deviation->usual : "absent");
    }
    if (deviations->len)
        cu_page_table(page, table);
}

static void print_text(const CuCall *call, const CuFleet *fleet, const GArray *outliers) {
    g_autoptr(CuPage) page = cu_output_page();
    CU_EACH (const CuGroup *, group, fleet->groups)
        render_group(page, fleet->groups->pdata[0], group);
    if (outliers->len)
        cu_page_gap(page);
    for (guint i = 0; i < outliers->len; i++) {
        const CuOutlier *outlier = &g_array_index(outliers, CuOutlier, i);
        cu_page_line(page, CU_ROLE_WARN, "%s: %s runs at %.0f GB/s, and the median is %.0f", outlier->node,
                     outlier->workload, outlier->rate, outlier->median);
    }
    cu_output_print(call, page);
}

static bool read_source(const CuCall *call, CuFleet *fleet, const char *path, GError **error) {
    const bool is_input = g_str_equal(path, "-");
    FILE *stream = is_input ? stdin : fopen(path, "re");
    if (!stream)
        return cu_fail_errno(error, "cannot read %s", path);
    cu_fleet_read(fleet, stream, is_input ? "standard input" : path, !is_input && call->arguments->len == 2);
    const bool whole = !ferror(stream) || cu_fail_errno(error, "cannot read %s", path);
    if (!is_input)
        fclose(stream);
    return whole;
}

static bool read_sources(const CuCall *call, CuFleet *fleet, GError **error) {
    if (call->arguments->len == 0 && isatty(STDIN_FILENO))
        return cu_fail(error, "name the files that `cuenv snapshot` wrote, or pipe its lines in");
    for (guint i = 0; i < MAX(call->arguments->len, 1); i++)
        if (!read_source(call, fleet, call->arguments->len ? cu_call_argument(call, i) : "-", error))
            return false;
    cu_fleet_finish(fleet);
    for (guint i = 0; i < MIN(fleet->garbled->len, MOST_GARBLED_SAID); i++)
        cu_say("%s", (const char *)fleet->garbled->pdata[i]);
    if (fleet->garbled->len > MOST_GARBLED_SAID)
        cu_say("and %u more such lines", fleet->garbled->len - MOST_GARBLED_SAID);
    return fleet->groups->len || cu_fail(error, "no snapshot was read: each comes from `cuenv snapshot`");
}

static CuExit run(CuCall *call, GError **error) {
    g_autoptr(CuFleet) fleet = cu_fleet_new();
    if (!read_sources(call, fleet, error))
        return CU_EXIT_FAILED;
    g_autoptr(GArray) outliers = cu_fleet_outliers(fleet);
    if (cu_call_has(call, "json"))
        print_json(fleet, outliers);
    else
        print_text(call, fleet, outliers);
    return fleet->groups->len > 1 || outliers->len || fleet->garbled->len ? CU_EXIT_FOUND : CU_EXIT_DONE;
}

const CuCommand cu_command_diff = {
    .name = "diff",
    .arguments = "[FILE...|-]",
    .summary = "Group the snapshots that agree, and show where the rest differ",
    .example = "srun cuenv snapshot | cuenv diff -",
    .most = CU_ANY_NUMBER,
    .options = (const CuOption[]){CU_OPTION_JSON, {0}},
    .run = run,
};
