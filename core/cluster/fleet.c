#include "core/cluster/fleet.h"

#include "core/base/text.h"

#include <string.h>

const CuRateFacts cu_rate_kinds[CU_RATE_KINDS] = {
    [CU_RATE_MEMORY] = {"gb_per_s", "GB/s", "gb_per_s", 10},
    [CU_RATE_PRODUCT] = {"tflop_per_s", "TFLOP/s", "tflop_per_s", 20},
    [CU_RATE_TRANSFER] = {"transfer_gb_per_s", "GB/s", "gb_per_s", 40},
};

static void free_group(void *data) {
    CuGroup *group = data;
    g_ptr_array_unref(group->nodes);
    g_free(group);
}

CuFleet *cu_fleet_new(void) {
    CuFleet *fleet = g_new0(CuFleet, 1);
    fleet->pool = cu_pool_new();
    fleet->groups = g_ptr_array_new_with_free_func(free_group);
    fleet->by_state = g_hash_table_new(g_int_hash, g_int_equal);
    fleet->rates = g_array_new(FALSE, FALSE, sizeof(CuRate));
    fleet->outliers = g_array_new(FALSE, FALSE, sizeof(CuRate));
    fleet->garbled = cu_strings_new();
    return fleet;
}

void cu_fleet_free(CuFleet *fleet) {
    g_hash_table_unref(fleet->by_state);
    g_ptr_array_unref(fleet->groups);
    g_array_unref(fleet->rates);
    g_array_unref(fleet->outliers);
    g_ptr_array_unref(fleet->garbled);
    cu_pool_free(fleet->pool);
    g_free(fleet);
}

void cu_fleet_add_node(CuFleet *fleet, const char *node, CuPoolId state) {
    CuGroup *group = g_hash_table_lookup(fleet->by_state, &state);
    if (!group) {
        group = g_new(CuGroup, 1);
        *group = (CuGroup){state, g_ptr_array_sized_new(1)};
        g_ptr_array_add(fleet->groups, group);
        g_hash_table_insert(fleet->by_state, &group->state, group);
    }
    g_ptr_array_add(group->nodes, (char *)node);
}

void cu_fleet_add_garbled(CuFleet *fleet, const char *format, ...) {
    if (++fleet->garbled_count > CU_MOST_GARBLED_KEPT)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(fleet->garbled, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static int compare_rates(const void *left_data, const void *right_data) {
    const CuRate *left = left_data;
    const CuRate *right = right_data;
    if (left->workload != right->workload)
        return strcmp(left->workload, right->workload);
    return (left->rate > right->rate) - (left->rate < right->rate);
}

static void find_outliers(CuFleet *fleet) {
    g_array_sort(fleet->rates, compare_rates);
    CuRate *rates = (CuRate *)(void *)fleet->rates->data;
    for (guint first = 0, end = 0; first < fleet->rates->len; first = end) {
        while (end < fleet->rates->len && rates[end].workload == rates[first].workload)
            end++;
        for (guint i = first; i < end; i++) {
            rates[i].median = rates[(first + end) / 2].rate;
            if (ABS(rates[i].rate - rates[i].median) * 100 >
                rates[i].median * cu_rate_kinds[rates[i].kind].outlier_percent)
                g_array_append_val(fleet->outliers, rates[i]);
        }
    }
}

static int compare_larger_first(const void *left_data, const void *right_data) {
    const CuGroup *left = *(const CuGroup *const *)left_data;
    const CuGroup *right = *(const CuGroup *const *)right_data;
    return (int)right->nodes->len - (int)left->nodes->len;
}

void cu_fleet_finish(CuFleet *fleet) {
    CU_EACH (CuGroup *, group, fleet->groups)
        cu_strings_sort(group->nodes);
    g_ptr_array_sort(fleet->groups, compare_larger_first);
    find_outliers(fleet);
}

bool cu_fleet_is_uniform(const CuFleet *fleet) {
    return fleet->groups->len == 1 && fleet->outliers->len == 0 && fleet->garbled_count == 0;
}

GArray *cu_group_deviations(const CuFleet *fleet, const CuGroup *group, bool *lacks_more) {
    const CuGroup *largest = fleet->groups->pdata[0];
    return cu_state_compare(fleet->pool, largest->state, group->state, lacks_more);
}

json_t *cu_group_json(const CuFleet *fleet, const CuGroup *group) {
    bool lacks_more = false;
    g_autoptr(GArray) deviations = cu_group_deviations(fleet, group, &lacks_more);
    json_t *differences = json_array();
    for (guint i = 0; i < deviations->len; i++) {
        const CuDeviation *deviation = &g_array_index(deviations, CuDeviation, i);
        json_array_append_new(differences, json_pack("{ss ss ss? ss?}", "section", deviation->section, "key",
                                                     deviation->key, "usual", deviation->usual, "value",
                                                     deviation->value));
    }
    return json_pack("{so so sb}", "nodes", cu_json_strings(group->nodes), "differences", differences,
                     "lacks_more", lacks_more);
}

json_t *cu_fleet_json(const CuFleet *fleet) {
    json_t *outliers = json_array();
    for (guint i = 0; i < fleet->outliers->len; i++) {
        const CuRate *outlier = &g_array_index(fleet->outliers, CuRate, i);
        json_array_append_new(outliers,
                              json_pack("{so ss sf sf}", "node", cu_json_text(outlier->node), "workload",
                                        outlier->workload, cu_rate_kinds[outlier->kind].unit_key,
                                        outlier->rate, "median", outlier->median));
    }
    return json_pack("{so so sI}", "throughput", outliers, "garbled", cu_json_strings(fleet->garbled),
                     "garbled_count", (json_int_t)fleet->garbled_count);
}
